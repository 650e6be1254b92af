package zgc

import (
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// The causes of this collector alone.
const (
	timer           mutator.Cause = "timer"
	warmup          mutator.Cause = "warmup"
	allocationRate  mutator.Cause = "allocation-rate"
	highUsage       mutator.Cause = "high-usage"
	proactiveCycle  mutator.Cause = "proactive"
	allocationStall mutator.Cause = "allocation-stall"
)

// scope is how much a cycle does. Each does all that those before it do.
type scope int

const (
	nothing    scope = iota
	minor            // It collects young pages.
	major            // It collects all pages.
	promoting        // It makes all survivors old.
	everything       // It clears soft references, and compacts every small page.
)

func (s scope) String() string {
	return [...]string{"none", "minor", "major", "major, promoting all", "major, compacting all"}[s]
}

// plan is a decision to run a cycle.
type plan struct {
	scope scope
	cause mutator.Cause
}

func (p plan) major() bool { return p.scope >= major }

const (
	// oneInThousand is the deviations that a normal variable exceeds that seldom.
	oneInThousand = 3.290527
	// idleTick is how often the rules are tried while nobody allocates.
	idleTick = 100 * time.Millisecond
	// samplesPerHeap is how often they are tried while the heap fills. More start a cycle more exactly, and wake a thread more often.
	samplesPerHeap = 64
	// rateMemory is how long a rate of allocation is remembered. Longer is steadier, and slower to follow a change.
	rateMemory   = 250 * time.Millisecond
	warmupCycles = 3
	// A proactive cycle waits proactiveRatio times its own length, and for growth by a tenth or for proactiveAge.
	proactiveRatio = 49
	proactiveAge   = 5 * time.Minute
	// highUsageShare is the part of the heap, 1 in this, below which free pages start a cycle at any rate.
	highUsageShare = 20
	// oldGrowthShare is the part, 1 in this, of what a major cycle left that old pages may take before the next.
	oldGrowthShare = 3
)

// usage is the heap at one time, in pages.
type usage struct {
	now       time.Duration
	available int   // To mutators.
	old       int   // In the old generation.
	taken     int64 // By mutators, ever.
}

// policy is the rules that start a cycle, and the limits of garbage in a page.
type policy struct {
	generational, proactive bool
	capacity                int // The pages that mutators can have.
	spikes                  float64
	interval                time.Duration
	youngLimit, oldLimit    float64

	rate                        predict.Series // In pages a second.
	minorTime, majorTime        predict.Series // In seconds.
	sampled, started, lastMajor usage
}

func newPolicy(s *option.Set, generational bool, capacity int) *policy {
	p := &policy{
		generational: generational, proactive: proactive.In(s), capacity: capacity, spikes: spikeTolerance.In(s),
		interval: time.Duration(collectionInterval.In(s) * float64(time.Second)), lastMajor: usage{available: capacity},
		minorTime: predict.Series{Weight: 0.3}, majorTime: predict.Series{Weight: 0.3},
	}
	if generational {
		p.youngLimit, p.oldLimit = youngCompactionLimit.In(s), fragmentationLimit.In(s)
	} else {
		p.oldLimit = fragmentationLimit.Or(s, 25)
	}
	return p
}

func (p *policy) tick() time.Duration {
	if p.interval > 0 {
		return min(max(p.interval, time.Millisecond), idleTick)
	}
	return idleTick
}

// sampleStep returns how many pages mutators take between tries of the rules.
func (p *policy) sampleStep() int { return max(1, p.capacity/samplesPerHeap) }

// sample notes the rate of allocation, once there is enough of it or of time to tell.
// A sample weighs as much as it lasted, or a burst's many short ones would be remembered for long.
func (p *policy) sample(u usage) {
	pages, elapsed := u.taken-p.sampled.taken, u.now-p.sampled.now
	if elapsed >= idleTick || elapsed > 0 && pages >= int64(p.sampleStep()) {
		p.rate.Weight = min(1, float64(elapsed)/float64(min(u.now, rateMemory)))
		p.rate.Add(float64(pages) / elapsed.Seconds())
		p.sampled = u
	}
}

// decide returns the cycle to start now, if any.
func (p *policy) decide(u usage) plan {
	used, majors, sinceMajor := p.capacity-u.available, p.majorTime.Samples(), u.now-p.lastMajor.now
	allocating, usual := u.taken > p.started.taken, p.usualScope(u)
	switch {
	case p.interval > 0 && sinceMajor >= p.interval:
		return plan{major, timer}
	case allocating && majors < warmupCycles && 10*used >= (majors+1)*p.capacity:
		return plan{major, warmup}
	case allocating && majors > 0 && float64(u.available-p.sampleStep()) <= p.needed(usual):
		return plan{usual, allocationRate}
	case allocating && highUsageShare*u.available <= p.capacity:
		return plan{usual, highUsage}
	case p.proactive && majors >= warmupCycles && sinceMajor.Seconds() >= proactiveRatio*p.majorTime.Predict(oneInThousand) &&
		(10*p.growth(u) >= p.capacity || sinceMajor >= proactiveAge):
		return plan{major, proactiveCycle}
	}
	return plan{}
}

// growth returns how much more is in use than after the last major cycle, of what only a major cycle frees.
func (p *policy) growth(u usage) int {
	if p.generational {
		return u.old - p.lastMajor.old
	}
	return p.lastMajor.available - u.available
}

// usualScope returns minor, unless the old generation has grown too much.
func (p *policy) usualScope(u usage) scope {
	if !p.generational || oldGrowthShare*p.growth(u) >= p.capacity-p.lastMajor.old {
		return major
	}
	return minor
}

// needed returns how many pages mutators may take during a cycle, at worst.
func (p *policy) needed(s scope) float64 {
	duration := &p.majorTime
	if s == minor && p.minorTime.Samples() > 0 {
		duration = &p.minorTime
	}
	rate := p.rate.Predict(oneInThousand) + float64((p.spikes-1)*p.rate.Predict(0))
	return float64(rate * duration.Predict(oneInThousand))
}

// ended notes the end of the cycle that began at started.
func (p *policy) ended(s scope, u usage) {
	seconds := (u.now - p.started.now).Seconds()
	if s == minor {
		p.minorTime.Add(seconds)
		return
	}
	p.majorTime.Add(seconds)
	p.lastMajor = u
}

// worthRelocating returns how many pages to relocate, given their live words in rising
// order. Each extension of the set must free more than limit percent of the pages that it adds.
func worthRelocating(live []region.Words, size region.Words, limit float64) (chosen int) {
	var words, neededSoFar int64
	for i, n := range live {
		if float64(100*float64(size-n)) <= float64(limit*float64(size)) {
			break
		}
		words += int64(n)
		needed := (words + int64(size) - 1) / int64(size)
		if added := int64(i + 1 - chosen); float64(100*(added-needed+neededSoFar)) > float64(limit*float64(added)) {
			chosen, neededSoFar = i+1, needed
		}
	}
	return chosen
}
