package stats

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// Goal is G1's soft real-time goal: at most Pause of pause in any Window.
type Goal struct{ Pause, Window time.Duration }

// ParseGoal reads a goal in milliseconds, such as 10/50.
func ParseGoal(text string) (Goal, error) {
	pause, window, _ := strings.Cut(text, "/")
	x, errX := time.ParseDuration(pause + "ms")
	y, errY := time.ParseDuration(window + "ms")
	if errX != nil || errY != nil || x <= 0 || y <= x {
		return Goal{}, fmt.Errorf("%q is not a pause goal: give the milliseconds of pause allowed in a longer window, such as 10/50", text)
	}
	return Goal{x, y}, nil
}

// Compliance holds the measures of Detlefs et al. (ISMM 2004), in percent. An
// excess is the pause time beyond the goal, as a share of the time that the
// goal leaves to the mutators.
type Compliance struct {
	Violating     float64       // V%: the windows that break the goal.
	AverageExcess float64       // avgV%: their mean excess.
	WorstExcess   float64       // wV%: the greatest excess.
	WorstPause    time.Duration // The most pause time in any window.
}

// windowStep is the distance between the windows that V% and avgV% count.
const windowStep = time.Millisecond

// Check measures a run that lasted wall against g. It is false if a pause has
// no start time, or if the run is shorter than the window.
func (g Goal) Check(wall time.Duration, pauses []results.Pause) (Compliance, bool) {
	t, ok := pauseTimeline(pauses, wall)
	if !ok || t.length < g.Window {
		return Compliance{}, false
	}
	windows := (t.length-g.Window)/windowStep + 1
	left, right := edge{t.stops}, edge{t.stops}
	excess := func(k time.Duration) time.Duration {
		return right.stoppedBefore(k*windowStep+g.Window) - left.stoppedBefore(k*windowStep) - g.Pause
	}
	var violating, total float64
	first := time.Duration(0)
	for _, next := range g.bends(t, windows) {
		if next > first {
			n, sum := positiveTerms(excess(first), excess(next-1), next-first)
			violating, total, first = violating+n, total+sum, next
		}
	}
	slack, worst := float64(g.Window-g.Pause), t.worstWindow(g.Window)
	return Compliance{
		Violating:     100 * violating / float64(windows),
		AverageExcess: 100 * total / max(violating, 1) / slack,
		WorstExcess:   100 * float64(max(worst-g.Pause, 0)) / slack,
		WorstPause:    worst,
	}, true
}

// bends numbers the windows, in order, at which an edge has just crossed the
// start or end of a pause. Between them pause time changes linearly, so a log
// of many days costs no more than its pauses.
func (g Goal) bends(t timeline, windows time.Duration) []time.Duration {
	bends := append(make([]time.Duration, 0, 4*len(t.stops)+1), windows)
	for _, s := range t.stops {
		for _, at := range [...]time.Duration{s.start - g.Window, s.end - g.Window, s.start, s.end} {
			bends = append(bends, min((at+windowStep-1)/windowStep, windows))
		}
	}
	slices.Sort(bends)
	return bends
}

// positiveTerms counts and sums the positive ones among n evenly spaced terms from a to b.
func positiveTerms(a, b, n time.Duration) (count, sum float64) {
	high, low := max(a, b), min(a, b)
	if high <= 0 {
		return 0, 0
	}
	if low <= 0 {
		step := (high - low) / (n - 1)
		n = (high + step - 1) / step
		low = high - (n-1)*step
	}
	return float64(n), float64(n) * float64(high+low) / 2
}
