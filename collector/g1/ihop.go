package g1

import (
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
)

// ihop finds the initiating heap occupancy: how full old may get, so that a marking
// which starts then ends before the heap is full.
type ihop struct {
	initial, target int // In regions.
	needed          int // Samples before it adapts; 0 is never.
	margin          float64
	markingTime     predict.Series // In nanoseconds, from the concurrent start to the first mixed pause, less pauses.
	oldRate         predict.Series // In regions a nanosecond.

	timing             bool
	began, paused      time.Duration
	lastOld, lastYoung int
}

func newIHOP(s *option.Set, regions int, sigma float64) ihop {
	const weight = 0.05
	i := ihop{
		initial: regions * initiatingOccupancy.In(s) / 100, margin: sigma,
		target:      regions * max(0, 100-reservePercent.In(s)-heapWaste.In(s)) / 100,
		markingTime: predict.Series{Weight: weight}, oldRate: predict.Series{Weight: weight},
	}
	if adaptiveIHOP.In(s) {
		i.needed = ihopSamples.In(s)
	}
	return i
}

// markingThreshold returns the number of old regions above which marking starts.
func (i *ihop) markingThreshold() int {
	if i.needed == 0 || min(i.markingTime.Samples(), i.oldRate.Samples()) < i.needed {
		return i.initial
	}
	return max(0, i.target-int(i.markingTime.Predict(i.margin)*i.oldRate.Predict(i.margin))-i.lastYoung)
}

func (i *ihop) learn(s *pauseSample, sinceLast time.Duration) {
	if s.kind != mutator.Mixed && sinceLast > 0 {
		i.oldRate.Add(float64(max(0, s.oldAfter-i.lastOld)) / float64(sinceLast))
		i.lastYoung = len(s.edenUsed)
	}
	i.lastOld = s.oldAfter
	switch s.kind {
	case mutator.ConcurrentStart:
		i.timing, i.began, i.paused = true, s.end, 0
	case mutator.Mixed:
		i.endMarking(s.start)
	default:
		i.paused += s.end - s.start
	}
}

func (i *ihop) endMarking(now time.Duration) {
	if i.timing {
		i.markingTime.Add(float64(now - i.began - i.paused))
	}
	i.timing = false
}
