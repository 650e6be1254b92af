package g1

import (
	"fmt"
	"math"
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// policy sizes eden, picks old regions and starts marking. It is arithmetic on
// numbers of regions, and touches no heap.
type policy struct {
	model
	ihop
	goal          predict.Goal
	tenure        TenuringRule
	rank          Ranking
	rankedBy      string
	survivorRatio int
	refineShare   float64 // Of the goal, for dirty cards.

	leastYoung, mostYoung int
	firmYoung             bool // leastYoung was asked for, so it overrides the goal.
	reserve               int
	liveLimit, waste      region.Words
	mixedCount, mostOld   int
	firmOld               bool // Likewise for mixedCount.

	threshold      int  // For tenuring.
	markingDue     bool // The next young pause starts marking.
	lastYoungDue   bool // One young pause comes between the cleanup and the mixed ones.
	leastOld       int
	allocationRate predict.Series // Eden regions a nanosecond.
	overrun        predict.Padded // Of pauses that came near the goal: their length over their prediction.
	cyclePauses    [2]predict.Series
	lastEnd        time.Duration
}

func newPolicy(s *option.Set, regions int, size region.Bytes, own Policies) (*policy, error) {
	share := func(percent option.Option[int]) int { return regions * percent.In(s) / 100 }
	sigma, pause := float64(confidence.In(s))/100, maxPause.In(s)
	window := pauseInterval.Or(s, pause+1)
	if window <= pause {
		return nil, fmt.Errorf("GCPauseIntervalMillis is %d: it must be more than MaxGCPauseMillis, %d", window, pause)
	}
	p := &policy{
		model:  newModel(sigma, size),
		goal:   predict.Goal{Pause: time.Duration(pause) * time.Millisecond, Window: time.Duration(window) * time.Millisecond},
		tenure: own.tenuring(s), threshold: predict.MaxTenuringThreshold.In(s),
		survivorRatio: predict.SurvivorRatio.In(s), refineShare: float64(refineShare.In(s)) / 100,
		firmYoung: predict.NewSize.Given(s) || newSizePercent.Given(s), reserve: share(reservePercent),
		liveLimit:  region.Words(int64(size.Words()) * int64(liveThreshold.In(s)) / 100),
		waste:      region.Words(int64(regions) * int64(size.Words()) * int64(heapWaste.In(s)) / 100),
		mixedCount: mixedCountTarget.In(s), firmOld: mixedCountTarget.Given(s), mostOld: max(1, (regions*oldSetLimit.In(s)+99)/100),
		overrun:        predict.Padded{Weight: 10, Padding: 3},
		allocationRate: series(0), cyclePauses: [2]predict.Series{series(1e6), series(2e5)},
	}
	p.predictor = own.Predict
	p.rank, p.rankedBy = own.ranking(s)
	p.ihop = newIHOP(s, regions, sigma)

	bound := func(bytes option.Option[region.Bytes], percent option.Option[int]) int {
		if bytes.Given(s) {
			return max(1, int(bytes.In(s)/size))
		}
		return max(1, share(percent))
	}
	p.leastYoung, p.mostYoung = bound(predict.NewSize, newSizePercent), bound(predict.MaxNewSize, maxNewSizePercent)
	switch firmMost := predict.MaxNewSize.Given(s) || maxNewSizePercent.Given(s); {
	case p.leastYoung >= regions:
		return nil, fmt.Errorf("a young generation of %d regions leaves none of the heap's %d for old", p.leastYoung, regions)
	case p.leastYoung > p.mostYoung && p.firmYoung && firmMost:
		return nil, fmt.Errorf("the least young size, %d regions, is above the greatest, %d", p.leastYoung, p.mostYoung)
	case p.firmYoung:
		p.mostYoung = max(p.mostYoung, p.leastYoung)
	default:
		p.leastYoung = min(p.leastYoung, p.mostYoung)
	}
	return p, nil
}

// youngState is what sizing eden needs to know of the heap.
type youngState struct {
	free, survivors int
	survivorUsed    region.Words
	candidates      []oldRegion
}

// copyMargin is HotSpot's allowance for error and waste in the space that survivors need.
const copyMargin = 2.2

// worstCase is how many times the goal a pause may take if all of eden survives, against the forecast.
const worstCase = 2

// budget is the goal, less a margin for how far pauses have overrun their predictions.
func (p *policy) budget() time.Duration {
	return time.Duration(float64(p.goal.Pause) / min(max(1, p.overrun.Padded()), 2))
}

// edenLength returns how many eden regions come before the next pause, and what decided that.
func (p *policy) edenLength(y youngState) (int, string) {
	budget := p.budget()
	if p.mixing(len(y.candidates)) {
		for _, r := range y.candidates[:min(p.leastOld, len(y.candidates))] {
			budget -= p.predictOld(r)
		}
		budget = max(budget, p.budget()/4)
	}
	// byGoal is the longest eden that keeps the goal, and bySpace the longest whose survivors also fit.
	byGoal, bySpace := 0, 0
	survivors, likely, feared := p.survivorWords(y.survivorUsed), 0.0, 0.0
	for n := 1; n <= p.mostYoung; n++ {
		likely += float64(p.regionWords * p.survival(n-1))
		feared += float64(p.regionWords * p.fearedSurvival(n-1))
		all := float64(y.survivorUsed) + float64(float64(n)*p.regionWords)
		cards := float64(p.leftMarked) + float64(float64(n)*p.of(&p.cardsPerEden))
		if p.youngTime(cards, survivors+feared) > budget || p.youngTime(cards, all) > worstCase*p.budget() {
			break
		}
		if byGoal = n; float64(likely*copyMargin) <= float64(y.free-n)*p.regionWords {
			bySpace = n
		}
	}

	length, reason := bySpace, "the free space"
	if bySpace == byGoal {
		reason = "the pause goal"
	}
	if spacing := int(math.Ceil(p.of(&p.allocationRate) * float64(p.goal.Delay(p.lastEnd, p.goal.Pause)))); spacing > length && p.goal.Window > p.goal.Pause+time.Millisecond {
		length, reason = spacing, "the wait that GCPauseIntervalMillis asks for"
	}
	least := p.leastYoung - y.survivors
	if !p.firmYoung {
		least = min(least, byGoal)
	}
	if length < least {
		length, reason = least, "the least young size"
	}
	if most := p.mostYoung - y.survivors; length >= most {
		length, reason = most, "the greatest young size"
	}
	if room := y.free - p.reserve + min(p.leastYoung, (p.reserve+1)/2); length > room {
		length, reason = room, "the reserve"
	}
	return max(1, length), reason
}

func (p *policy) survivorLimit(young int) int { return (young + p.survivorRatio - 1) / p.survivorRatio }

// affordableCards is how many dirty cards may wait for a pause.
func (p *policy) affordableCards() int64 {
	return int64(p.refineShare * float64(p.goal.Pause) / p.of(&p.perCard))
}

func (p *policy) isCandidate(live region.Words) bool { return live < p.liveLimit }

func (p *policy) mixing(candidates int) bool { return candidates > 0 && !p.lastYoungDue }

func (p *policy) worthMixing(candidates []oldRegion) bool { return garbage(candidates) > p.waste }

func garbage(candidates []oldRegion) (total region.Words) {
	for _, r := range candidates {
		total += r.garbage
	}
	return total
}

// chooseOld returns how many of the candidates join a pause and why no more do, and adds them to s.
func (p *policy) chooseOld(candidates []oldRegion, free int, s *pauseSample) (int, string) {
	left, room := garbage(candidates), float64(float64(free)*p.regionWords)-p.youngWords(s.edenUsed, s.survivorUsed)
	fixedYoung := p.leastYoung == p.mostYoung
	for n, r := range candidates {
		cost := p.predictOld(r)
		room -= float64(r.live)
		switch optional := n >= p.leastOld; {
		case n == 0:
		case n >= p.mostOld:
			return n, "G1OldCSetRegionThresholdPercent is reached"
		case left <= p.waste:
			return n, "the rest is within G1HeapWastePercent"
		case optional && fixedYoung:
			return n, "the young size is fixed"
		case (optional || !p.firmOld) && s.planned+cost > p.budget():
			return n, "the pause goal is reached"
		case optional && room < 0:
			return n, "the survivors would not fit"
		}
		s.planned += cost
		left -= r.garbage
		s.entries += r.cards
	}
	return len(candidates), "no candidate is left"
}

func (p *policy) learn(s *pauseSample) {
	if interval := s.start - p.lastEnd; interval > 0 {
		p.allocationRate.Add(float64(len(s.edenUsed)) / float64(interval))
	}
	if !s.failed {
		p.model.learn(s)
		if s.planned > p.goal.Pause/4 {
			p.overrun.Add(min(2, float64(s.end-s.start)/float64(s.planned)))
		}
	}
	p.ihop.learn(s, s.start-p.lastEnd)
	p.goal.Add(s.start, s.end)
	p.lastEnd, p.lastYoungDue = s.end, false
}

func (p *policy) pausesOf(kind mutator.Kind) *predict.Series {
	if kind == mutator.Remark {
		return &p.cyclePauses[0]
	}
	return &p.cyclePauses[1]
}

// delay returns how long a remark or cleanup must wait to keep the goal.
func (p *policy) delay(kind mutator.Kind, now time.Duration) time.Duration {
	return p.goal.Delay(now, time.Duration(p.of(p.pausesOf(kind))))
}

func (p *policy) cyclePause(kind mutator.Kind, start, end time.Duration) {
	p.pausesOf(kind).Add(float64(end - start))
	p.goal.Add(start, end)
	p.paused += end - start
}

func (p *policy) markingEnded(candidates int, now time.Duration) {
	p.leastOld, p.lastYoungDue = (candidates+p.mixedCount-1)/p.mixedCount, true
	if candidates == 0 {
		p.endMarking(now)
	}
}

func (p *policy) compacted(oldRegions int, now time.Duration) {
	p.timing, p.lastOld, p.lastEnd, p.leftMarked = false, oldRegions, now, 0
}
