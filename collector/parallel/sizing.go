package parallel

import (
	"fmt"
	"time"

	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// warmUp is the number of scavenges that are sampled before anything adapts.
const warmUp = 5

// sizing is the adaptive size policy. It is arithmetic, and touches no heap.
type sizing struct {
	young               region.Span
	unit                region.Words // All sizes are multiples of it.
	least, mostSurvivor region.Words // Of the young generation, and of a survivor space.
	mostThreshold       int
	tolerance           float64
	goals               *goals // Nil if the young generation has one size.

	minor, major collections
	survived     predict.Padded

	// What it wants.
	eden, survivor region.Words
	threshold      int
}

// goals steer the size of eden.
type goals struct {
	pause                            time.Duration // Zero if there is none.
	cost                             float64
	increment, supplement, decrement float64
	decay                            int
}

// collections averages those of one kind.
type collections struct {
	pause predict.Padded // In nanoseconds.
	cost  predict.Padded // A pause's share of the time since the one before ended.
	ended time.Duration
}

func (c *collections) add(start, end time.Duration) {
	c.pause.Add(float64(end - start))
	c.cost.Add(float64(end-start) / float64(max(1, end-c.ended)))
	c.ended = end
}

// scavenge is what the policy is told of one.
type scavenge struct {
	start, end                  time.Duration
	survived, promoted, oldFree region.Words
	overflowed                  bool
}

func newSizing(s *option.Set, l generation.Layout) (*sizing, error) {
	most := predict.MaxTenuringThreshold.In(s)
	costs := predict.Padded{Weight: timeWeight.In(s)}
	p := &sizing{
		young: l.Young(), unit: l.Grid.Words(), least: l.Young().Words(), mostThreshold: most,
		tolerance: 1 + float64(thresholdTolerance.In(s))/100,
		minor:     collections{pause: predict.Padded{Weight: sizeWeight.In(s)}, cost: costs},
		major:     collections{cost: costs},
		survived:  predict.Padded{Weight: sizeWeight.In(s), Padding: float64(survivorPadding.In(s))},
		eden:      l.Eden.Words(), survivor: l.Survivors[0].Words(), threshold: initialTenuring.Or(s, min(7, most)),
	}
	if p.threshold > most {
		return nil, fmt.Errorf("InitialTenuringThreshold is %d: it cannot be above MaxTenuringThreshold, %d", p.threshold, most)
	}
	p.mostSurvivor = p.roundDown(p.young.Words() / region.Words(survivorParts(s, minSurvivorRatio)))

	// As in HotSpot with -Xms equal to -Xmx, the young generation has one size. A goal lets it shrink.
	if predict.NewSize.Given(s) || pauseGoal.Given(s) || timeRatio.Given(s) {
		p.least = p.roundDown(predict.NewSize.Or(s, (3 * p.unit).Bytes()).Words())
		predict.NewSize.Settle(s, p.least.Bytes())
	}
	if p.least < p.young.Words() {
		increment := float64(edenIncrement.In(s)) / 100
		p.goals = &goals{
			cost: 1 / float64(1+timeRatio.In(s)), increment: increment, decrement: increment / float64(decrementScale.In(s)),
			supplement: float64(edenSupplement.In(s)) / 100, decay: supplementDecay.In(s),
		}
		if pauseGoal.Given(s) {
			p.goals.pause = time.Duration(pauseGoal.In(s)) * time.Millisecond
			p.minor.pause.Padding = float64(pausePadding.In(s))
		}
	}
	return p, nil
}

func (p *sizing) roundDown(n region.Words) region.Words { return max(p.unit, n-n%p.unit) }
func (p *sizing) roundUp(n region.Words) region.Words   { return p.roundDown(n + p.unit - 1) }

// adapt takes in a scavenge, and says why the threshold and eden are now what they are.
func (p *sizing) adapt(s scavenge) (threshold, eden string) {
	p.minor.add(s.start, s.end)
	if s.overflowed {
		s.survived += s.promoted
	}
	p.survived.Add(float64(s.survived))
	if p.survived.Samples() < warmUp {
		return "too few samples", "too few samples"
	}
	return p.adaptSurvivors(s.overflowed), p.adaptEden(s.oldFree)
}

// adaptSurvivors sizes a survivor space for what usually survives, and moves the
// threshold one step to take work from the generation that costs more.
func (p *sizing) adaptSurvivors(overflowed bool) (reason string) {
	wanted := p.survived.Padded()
	p.survivor = p.roundUp(region.Words(min(wanted, float64(p.mostSurvivor))))
	minor, major, step := p.minor.cost.Mean(), p.major.cost.Mean(), -1
	switch {
	case overflowed:
		reason = "the survivor space overflowed"
	case wanted > float64(p.mostSurvivor):
		reason = "the survivor spaces are at their limit"
	case minor > major*p.tolerance:
		reason = "young collections cost more"
	case major > minor*p.tolerance:
		reason, step = "full collections cost more", 1
	default:
		return "the costs are level"
	}
	p.threshold = min(max(p.threshold+step, 1), p.mostThreshold)
	return reason
}

// adaptEden serves the first goal that is not met: pause, throughput, footprint.
func (p *sizing) adaptEden(oldFree region.Words) (reason string) {
	g, room := p.goals, p.young.Words()-2*p.survivor
	if g == nil {
		p.eden = p.young.Words() // All that the survivor spaces leave.
		return "the young generation has one size"
	}
	eden, minor := float64(p.eden), p.minor.cost.Mean()
	switch cost := minor + p.major.cost.Mean(); {
	case g.pause > 0 && p.minor.pause.Padded() > float64(g.pause):
		reason, p.eden = "scavenges miss the pause goal", p.roundDown(region.Words(eden*(1-g.decrement)))
	case cost > g.cost:
		growth := float64((g.increment + g.supplement) * minor / cost)
		reason, p.eden = "throughput is below its goal", p.roundUp(region.Words(min(eden*(1+growth), float64(room))))
	default:
		shrinkage := float64(g.decrement * eden / (eden + float64(oldFree)))
		reason, p.eden = "the goals are met, so footprint comes next", p.roundDown(region.Words(eden*(1-shrinkage)))
	}
	p.eden = min(max(p.eden, p.least-min(p.least, 2*p.survivor)), room)
	if p.survived.Samples()%g.decay == 0 {
		g.supplement /= 2
	}
	return reason
}

// spaces is where the young spaces lie. Eden is lowest, and the survivors are in either order.
type spaces struct{ eden, from, to region.Span }

// place comes as near to the wanted sizes as it can. The objects in from, which
// end at top, stay where they are, so a change may take two scavenges.
func (p *sizing) place(s spaces, top region.Ref) spaces {
	high := p.young.End - region.Ref(p.survivor) // Where the upper survivor space should start.
	if s.from.Start < s.to.Start {
		needed := s.from.Start.Plus(p.roundUp(region.Words(top - s.from.Start)))
		s.to = region.Span{Start: max(high, needed), End: p.young.End}
		s.from.End = min(s.from.End, s.to.Start)
	} else {
		s.to.End = min(high, s.from.Start)
		s.to.Start = s.to.End - region.Ref(min(p.survivor, region.Words(s.to.End-p.young.Start)-p.unit))
	}
	s.eden, _ = region.Span{Start: p.young.Start, End: min(s.from.Start, s.to.Start)}.Cut(p.eden)
	return s
}
