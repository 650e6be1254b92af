package stats

import (
	"math"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// Utilisation says what share of any window of time was left to the mutator
// that fared worst. A pause stops every mutator, and a stall only its own.
type Utilisation struct {
	pauses timeline
	stalls map[int][]stop // By mutator.
}

// NewUtilisation describes a run that lasted wall. It is false if a pause or
// stall has no start time.
func NewUtilisation(wall time.Duration, pauses []results.Pause, stalls []results.Stall) (Utilisation, bool) {
	byMutator := map[int][]stop{}
	for _, stall := range stalls {
		start, ok := stall.Start.Get()
		if !ok {
			return Utilisation{}, false
		}
		byMutator[stall.Mutator] = append(byMutator[stall.Mutator], stop{start: start, end: start + stall.Duration})
		wall = max(wall, start+stall.Duration)
	}
	shared, ok := pauseTimeline(pauses, wall)
	return Utilisation{shared, byMutator}, ok
}

// UtilisationPoint is the utilisation for one length of window.
type UtilisationPoint struct {
	Window time.Duration
	MMU    float64 // The least in any window of this length (Cheng and Blelloch, PLDI 2001).
	BMU    float64 // The least in any window of this length or more (Sachindran et al., OOPSLA 2004).
}

// Curve gives exact points for those of the windows, all positive, that fit in the run.
func (u Utilisation) Curve(windows []time.Duration) []UtilisationPoint {
	var curve []UtilisationPoint
	for _, w := range windows {
		if w <= u.pauses.length {
			curve = append(curve, UtilisationPoint{w, 1, 1})
		}
	}
	if len(u.stalls) == 0 {
		u.pauses.lower(curve)
	}
	for _, stalls := range u.stalls {
		newTimeline(slices.Concat(u.pauses.stops, stalls), u.pauses.length).lower(curve)
	}
	return curve
}

// Windows returns window lengths from 10 µs to about a day, six to a decade.
func Windows() []time.Duration {
	var windows []time.Duration
	for unit := time.Microsecond; unit < time.Hour; unit *= 10 {
		windows = append(windows, 10*unit, 15*unit, 20*unit, 30*unit, 50*unit, 70*unit)
	}
	return windows
}

// lower brings each point down to t's utilisation.
func (t timeline) lower(curve []UtilisationPoint) {
	for i := range curve {
		p := &curve[i]
		stopped := float64(t.worstWindow(p.Window)) / float64(p.Window)
		p.MMU = min(p.MMU, 1-stopped)
		for stopped < 1 {
			denser := t.denserSpan(p.Window, stopped)
			if denser <= stopped {
				break
			}
			stopped = denser
		}
		p.BMU = min(p.BMU, 1-stopped)
	}
}

// denserSpan is a step of Dinkelbach's method, which ends in a few. A window
// longer than w can be worse than all windows of length w only if it runs from
// one stop's start to another's end. Of those spans, this finds the one whose
// stopped time most exceeds share of its length, and returns its own share.
func (t timeline) denserSpan(w time.Duration, share float64) float64 {
	var from stop
	lowest, bestExcess, best := math.Inf(1), 0.0, share
	starts := t.stops
	for _, to := range t.stops {
		for ; len(starts) > 0 && starts[0].start <= to.end-w; starts = starts[1:] {
			if level := float64(starts[0].before) - share*float64(starts[0].start); level < lowest {
				from, lowest = starts[0], level
			}
		}
		if excess := float64(to.through()) - share*float64(to.end) - lowest; excess > bestExcess {
			bestExcess, best = excess, float64(to.through()-from.before)/float64(to.end-from.start)
		}
	}
	return best
}
