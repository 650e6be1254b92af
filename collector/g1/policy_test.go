package g1

import (
	"slices"
	"testing"
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

type settings = map[string]string

const regionWords = region.Words(region.MiB / 8)

// policyOf returns the policy of 100 regions of 1 MiB. It has learned that a region of
// live data takes 1 ms to copy, that a tenth of eden survives, and that nothing else takes time.
func policyOf(t *testing.T, values settings) *policy {
	t.Helper()
	s, err := option.NewSet(Spec.Accepted(), values)
	if err != nil {
		t.Fatal(err)
	}
	p, err := newPolicy(s, 100, region.MiB, Policies{})
	if err != nil {
		t.Fatal(err)
	}
	p.fixed, p.cardsPerEden = series(0), series(0)
	p.perWord, p.perWordMixed = series(1e6/float64(regionWords)), series(1e6/float64(regionWords))
	p.edenSurvival, p.peakSurvival = []predict.Series{series(0.099)}, []float64{0}
	return p
}

func TestEdenKeepsTheGoalAtARecentPeakOfSurvival(t *testing.T) {
	p := policyOf(t, settings{maxPause.Name: "10"})
	p.peakSurvival[0] = 0.79
	if got, reason := p.edenLength(youngState{free: 100}); got != 12 {
		t.Errorf("%d regions, for %s", got, reason)
	}
}

func TestEdenIsTheLongestThatKeepsTheGoalWithinItsBounds(t *testing.T) {
	for _, c := range []struct {
		name                         string
		options                      settings
		free, survivors, least, most int
	}{
		{"twice the goal if all survives", settings{maxPause.Name: "10"}, 100, 0, 19, 20},
		{"60% of the heap, survivors included", nil, 96, 4, 56, 56},
		{"a least size that is given", settings{maxPause.Name: "1", newSizePercent.Name: "30"}, 100, 0, 30, 30},
		{"a fixed size", settings{maxPause.Name: "1", "NewSize": "40m", "MaxNewSize": "40m"}, 100, 0, 40, 40},
		{"room for survivors", nil, 40, 0, 32, 32},
		{"at most half of the reserve", settings{newSizePercent.Name: "30"}, 12, 0, 7, 7},
		{"always one region", nil, 0, 0, 1, 1},
	} {
		if got, reason := policyOf(t, c.options).edenLength(youngState{free: c.free, survivors: c.survivors}); got < c.least || got > c.most {
			t.Errorf("%s: %d regions, for %s", c.name, got, reason)
		}
	}
}

func TestHowManyOldRegionsJoinAMixedPause(t *testing.T) {
	for _, c := range []struct {
		name             string
		options          settings
		candidates, want int
	}{
		{"a tenth of the heap at most", nil, 40, 10},
		{"as many as fit the goal", settings{maxPause.Name: "3"}, 40, 6},
		{"the goal overrides the least", settings{maxPause.Name: "1"}, 40, 2},
		{"unless the count is given", settings{maxPause.Name: "1", mixedCountTarget.Name: "8"}, 40, 5},
		{"the most overrides the least", settings{mixedCountTarget.Name: "1"}, 40, 10},
		{"only the least with a fixed young size", settings{"NewSize": "10m", "MaxNewSize": "10m"}, 40, 5},
		{"none once the rest may be wasted", nil, 12, 3},
	} {
		p := policyOf(t, c.options)
		p.markingEnded(c.candidates, 0)
		const live = regionWords * 49 / 100
		var s pauseSample
		got, reason := p.chooseOld(slices.Repeat([]oldRegion{{live: live, garbage: regionWords - live}}, c.candidates), 50, &s)
		if got != c.want || s.planned.Round(10*time.Microsecond) != time.Duration(got)*490*time.Microsecond {
			t.Errorf("%s: %d regions in %v, since %s", c.name, got, s.planned, reason)
		}
	}
}

func TestOneYoungPauseComesBeforeTheMixedOnes(t *testing.T) {
	p := policyOf(t, nil)
	p.markingEnded(8, 0)
	early := p.mixing(8)
	if p.learn(&pauseSample{kind: mutator.Young}); early || !p.mixing(8) || p.mixing(0) {
		t.Errorf("mixing: %v before the young pause, %v after", early, p.mixing(8))
	}
	if !p.isCandidate(regionWords*84/100) || p.isCandidate(regionWords*86/100) {
		t.Error("a candidate is under 85% live")
	}
}

func TestMarkingStartsAt45PercentUntilThreeCyclesHaveBeenTimed(t *testing.T) {
	thresholds := func(values settings, growth int) (after []int) {
		p, now, old := policyOf(t, values), time.Duration(0), 0
		for range 6 {
			for _, kind := range []mutator.Kind{mutator.ConcurrentStart, mutator.Young, mutator.Mixed} {
				now, old = now+time.Second, old+growth
				p.learn(&pauseSample{kind: kind, start: now, end: now, oldAfter: old, edenUsed: make([]region.Words, 10), edenSurvived: make([]region.Words, 10)})
			}
			after = append(after, p.markingThreshold())
		}
		return after
	}
	// The target is 85 regions. Marking takes 2 s, and young is 10 regions.
	still, growing, fixed := thresholds(nil, 0), thresholds(nil, 5), thresholds(settings{adaptiveIHOP.Name: "false"}, 5)
	if still[1] != 45 || still[2] != 75 || growing[1] != 45 || growing[5] < 64 || growing[5] > 66 || fixed[5] != 45 {
		t.Errorf("with old still %v, growing %v, not adapting %v", still, growing, fixed)
	}
}
