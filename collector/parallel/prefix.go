package parallel

import (
	"math"

	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const (
	// regionWords is the unit of the summary: 512 KiB, or less if old would have under leastRegions.
	regionWords  = 64 << 10
	leastRegions = 32
	// The limit on dead wood is a bell curve over the live share of old, with this mean and deviation.
	limiterMean, limiterDeviation = 0.5, 0.8
	// movingCost is what a live word costs if it moves, against 1 if it is only updated.
	movingCost = 1.25
)

// prefix chooses the dense prefix: the start of old, which keeps its dead wood and does not move.
type prefix struct {
	capacity, unit  region.Words
	deadRatio       float64
	first, interval int
	onSystemGC      bool
	count, last     int // Of full collections, and the number of the last maximal one.
	regions         []summary
}

// summary is what marking found in one region.
type summary struct{ live, dead region.Words }

func newPrefix(s *option.Set, capacity region.Words) *prefix {
	return &prefix{
		capacity: capacity, unit: min(regionWords, capacity/leastRegions), deadRatio: float64(compact.DeadRatio.Or(s, 1)) / 100,
		first: firstMaximal.In(s), interval: maximalInterval.In(s), onSystemGC: maximalOnSystem.In(s),
	}
}

// maximal counts a full collection, and says why it must leave no dead wood, if it must.
func (p *prefix) maximal(cause mutator.Cause) (reason string) {
	switch p.count++; {
	case cause == mutator.LastDitch:
		reason = "the last try before running out of memory"
	case cause == mutator.SystemGC && p.onSystemGC:
		reason = "the program asked for the collection"
	case p.count == p.first || p.count-p.last > p.interval:
		reason = "one is due"
	default:
		return ""
	}
	p.last = p.count
	return reason
}

func (p *prefix) summarise(marks region.Bitmap, used region.Span) []summary {
	for p.regions = p.regions[:0]; !used.Empty(); {
		var one region.Span
		one, used = used.Cut(p.unit)
		live := marks.Count(one)
		p.regions = append(p.regions, summary{live, one.Words() - live})
	}
	return p.regions
}

// choose returns the size of the prefix and of the dead wood in it. Within the limit on
// dead wood, it ends where compaction reclaims the most for its cost.
func (p *prefix) choose(regions []summary) (size, dead region.Words) {
	var left, right summary
	for _, r := range regions {
		right.live, right.dead = right.live+r.live, right.dead+r.dead
	}
	limit := float64(p.capacity) * p.deadLimit(float64(right.live)/float64(p.capacity))
	best := 0.0
	for _, r := range regions {
		if left.dead > 0 && float64(left.dead+r.dead) > limit {
			break
		}
		if yield := float64(right.dead) / (float64(left.live) + float64(movingCost*float64(right.live))); yield > best {
			best, size, dead = yield, left.live+left.dead, left.dead
		}
		left.live, left.dead = left.live+r.live, left.dead+r.dead
		right.live, right.dead = right.live-r.live, right.dead-r.dead
	}
	return size, dead
}

// deadLimit returns the share of old that may be dead wood when density of it is live.
func (p *prefix) deadLimit(density float64) float64 {
	return max(0, bell(density)-bell(1)+p.deadRatio)
}

// bell is the limiter's normal density at x, from 0 to 1. It sums the series of
// the exponential, since math.Exp differs between processors.
func bell(x float64) float64 {
	z := (x - limiterMean) / limiterDeviation
	sum, term := 1.0, 1.0
	for n := 1.0; n <= 10; n++ {
		term = float64(term * -z * z / (2 * n))
		sum += term
	}
	return sum / (limiterDeviation * math.Sqrt2 * math.SqrtPi)
}
