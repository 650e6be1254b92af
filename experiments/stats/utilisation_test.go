package stats

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/experiments/results"
)

func twoPauses() []results.Pause {
	return []results.Pause{{Start: results.Known(10 * ms), Duration: 10 * ms}, {Start: results.Known(30 * ms), Duration: 10 * ms}}
}

func TestUtilisationVector(t *testing.T) {
	u, _ := NewUtilisation(100*ms, twoPauses(), nil)
	want := []UtilisationPoint{{10 * ms, 0, 0}, {20 * ms, 0.5, 1. / 3}, {30 * ms, 1. / 3, 1. / 3}, {100 * ms, 0.8, 0.8}}
	got := u.Curve([]time.Duration{10 * ms, 20 * ms, 30 * ms, 100 * ms, 101 * ms})
	if len(got) != len(want) {
		t.Fatalf("%+v", got)
	}
	for i, p := range got {
		if !near(p.MMU, want[i].MMU, 1e-12) || !near(p.BMU, want[i].BMU, 1e-12) {
			t.Errorf("%+v, want %+v", p, want[i])
		}
	}
}

func TestComplianceVector(t *testing.T) {
	c, ok := Goal{10 * ms, 30 * ms}.Check(100*ms, twoPauses())
	if !ok || !near(c.Violating, 26.8, 0.05) || !near(c.AverageExcess, 26.3, 0.05) || c.WorstExcess != 50 || c.WorstPause != 20*ms {
		t.Errorf("%+v", c)
	}
}

func TestPausesWithoutStartsHaveNoTimeline(t *testing.T) {
	pauses := []results.Pause{{Duration: ms}}
	_, utilisation := NewUtilisation(time.Second, pauses, nil)
	_, compliance := Goal{ms, 2 * ms}.Check(time.Second, pauses)
	if utilisation || compliance {
		t.Errorf("utilisation %v, compliance %v", utilisation, compliance)
	}
}

// The brute-force checks cut a run into ticks, finer than the step of V%.
const (
	ticks = 120
	tick  = ms / 4
)

// stoppedTicks says whether a mutator is stopped in each tick.
type stoppedTicks [ticks]bool

func (s *stoppedTicks) draw(t *rapid.T) (results.Opt[time.Duration], time.Duration) {
	start := rapid.IntRange(0, ticks).Draw(t, "start")
	length := rapid.IntRange(0, min(20, ticks-start)).Draw(t, "length")
	for i := range length {
		s[start+i] = true
	}
	return results.Known(time.Duration(start) * tick), time.Duration(length) * tick
}

func (s *stoppedTicks) drawPauses(t *rapid.T) []results.Pause {
	pauses := make([]results.Pause, rapid.IntRange(0, 12).Draw(t, "pauses"))
	for i := range pauses {
		pauses[i].Start, pauses[i].Duration = s.draw(t)
	}
	return pauses
}

func (s *stoppedTicks) within(start, length int) (n int) {
	for _, stopped := range s[start : start+length] {
		if stopped {
			n++
		}
	}
	return n
}

func TestUtilisationMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var paused stoppedTicks
		pauses := paused.drawPauses(t)
		mutators := []stoppedTicks{paused, paused}
		stalls := make([]results.Stall, rapid.IntRange(0, 4).Draw(t, "stalls"))
		for i := range stalls {
			stalls[i].Mutator = i % 2
			stalls[i].Start, stalls[i].Duration = mutators[i%2].draw(t)
		}
		u, _ := NewUtilisation(ticks*tick, pauses, stalls)
		bmu := 1.0
		for w := ticks; w > 0; w-- {
			worst := 0
			for start := 0; start+w <= ticks; start++ {
				worst = max(worst, mutators[0].within(start, w), mutators[1].within(start, w))
			}
			mmu := 1 - float64(worst)/float64(w)
			bmu = min(bmu, mmu)
			if p := u.Curve([]time.Duration{time.Duration(w) * tick})[0]; !near(p.MMU, mmu, 1e-9) || !near(p.BMU, bmu, 1e-9) {
				t.Fatalf("%+v, want MMU %v and BMU %v", p, mmu, bmu)
			}
		}
	})
}

func TestComplianceMatchesBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var paused stoppedTicks
		pauses := paused.drawPauses(t)
		y := rapid.IntRange(2, ticks).Draw(t, "window")
		x := rapid.IntRange(1, y-1).Draw(t, "pause")
		var windows, violating, sum, worst float64
		for start := 0; start+y <= ticks; start++ {
			excess := 100 * float64(paused.within(start, y)-x) / float64(y-x)
			worst = max(worst, excess)
			if time.Duration(start)*tick%windowStep == 0 {
				windows++
				if excess > 0 {
					violating, sum = violating+1, sum+excess
				}
			}
		}
		c, _ := Goal{time.Duration(x) * tick, time.Duration(y) * tick}.Check(ticks*tick, pauses)
		if !near(c.Violating, 100*violating/windows, 1e-9) || !near(c.AverageExcess*violating, sum, 1e-6) || !near(c.WorstExcess, worst, 1e-9) {
			t.Fatalf("%+v, want %v of %v windows, sum %v, worst %v", c, violating, windows, sum, worst)
		}
	})
}
