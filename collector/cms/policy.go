package cms

import (
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// trigger decides when a cycle starts.
type trigger struct {
	occupancy     float64 // A share of old.
	bootstrap     float64
	occupancyOnly bool
	safety        float64 // The share of free space that the forecast does not count on.

	duration, period predict.Padded // Of cycles and between young collections, in seconds.
	rate             predict.Padded // At which old fills, in words a second.
	lastYoung        time.Duration
	lastFree         region.Words
}

// oldState is what the trigger needs to know of the heap.
type oldState struct {
	free, capacity region.Words
	promotion      float64 // The words that the next young collection may promote.
	guaranteed     bool
}

func newTrigger(s *option.Set) trigger {
	t := trigger{occupancyOnly: occupancyOnly.In(s)}
	if percent := initiatingOccupancy.In(s); percent >= 0 {
		t.occupancy = float64(percent) / 100
	} else {
		const minHeapFreeRatio = 40
		t.occupancy = float64(100*(100-minHeapFreeRatio)+triggerRatio.In(s)*minHeapFreeRatio) / 10000
	}
	if !t.occupancyOnly {
		average := predict.Padded{Weight: expAvgFactor.In(s)}
		t.duration, t.period, t.rate = average, average, average
		t.bootstrap, t.safety = float64(bootstrapOccupancy.In(s))/100, float64(safetyFactor.In(s))/100
	}
	return t
}

// youngCollected samples the rate at which old fills. A sweep hides that, so only growth counts.
func (t *trigger) youngCollected(now time.Duration, free region.Words) {
	period := (now - t.lastYoung).Seconds()
	t.period.Add(period)
	if free <= t.lastFree && period > 0 {
		t.rate.Add(float64(t.lastFree-free) / period)
	}
	t.lastYoung, t.lastFree = now, free
}

func (t *trigger) compacted() { t.lastFree = 0 }

func (t *trigger) cycleEnded(duration time.Duration) { t.duration.Add(duration.Seconds()) }

// reason returns why a cycle should start now, or "".
func (t *trigger) reason(old oldState) string {
	used := 1 - float64(old.free)/float64(old.capacity)
	forecast := t.duration.Samples() > 0 && t.period.Samples() > 0
	untilFull := (1 - t.safety) * (float64(old.free) - old.promotion) / (t.rate.Mean() + 1)
	switch {
	case used > t.occupancy:
		return "old is above its initiating occupancy"
	case !old.guaranteed:
		return "the next young collection may fail"
	case t.occupancyOnly:
		return ""
	case !forecast && used >= t.bootstrap:
		return "old is above its bootstrap occupancy, and there are no statistics yet"
	case forecast && t.duration.Mean()+t.period.Mean() > untilFull:
		return "old would fill before a later cycle could end"
	}
	return ""
}

// precleanPolicy decides how long precleaning goes on.
type precleanPolicy struct {
	enabled                    bool
	passes, threshold          int
	edenThreshold              region.Bytes
	penetration, samplingRatio int
	longest, wait              time.Duration
	rounds, leastWork          int
}

func newPrecleanPolicy(s *option.Set) precleanPolicy {
	if !precleaningEnabled.In(s) {
		return precleanPolicy{}
	}
	return precleanPolicy{
		enabled: true, passes: precleanIter.In(s), threshold: precleanThreshold.In(s),
		edenThreshold: remarkEdenSize.In(s), penetration: remarkPenetration.In(s), samplingRatio: remarkSamplingRatio.In(s),
		longest: milliseconds(maxAbortableTime.In(s)), wait: milliseconds(abortableWait.In(s)),
		rounds: maxAbortableLoops.In(s), leastWork: abortableMinWork.In(s),
	}
}

// anotherPass reports whether the mod-union table is still large, and shrinking by a third a pass.
func (p *precleanPolicy) anotherPass(passes, cards, earlier int) bool {
	return passes < p.passes && cards > p.threshold && (passes == 1 || 3*cards <= 2*earlier)
}

// abort returns why abortable precleaning should end now, or "".
func (p *precleanPolicy) abort(sampling bool, edenPercent int, elapsed time.Duration, rounds int) string {
	switch {
	case sampling && edenPercent >= p.penetration:
		return "eden is full enough for the remark"
	case elapsed > p.longest:
		return "its time is up"
	case p.rounds > 0 && rounds >= p.rounds:
		return "its rounds are done"
	}
	return ""
}

func milliseconds(n int) time.Duration { return time.Duration(n) * time.Millisecond }
