package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// stop is a stretch of time [start, end) in which a mutator did not run.
type stop struct {
	start, end time.Duration
	before     time.Duration // The length of all earlier stops.
}

// through returns the length of s and all earlier stops.
func (s stop) through() time.Duration { return s.before + s.end - s.start }

// timeline holds one mutator's stops within [0, length], in order and apart.
type timeline struct {
	stops  []stop
	length time.Duration
}

// newTimeline clips, sorts and merges stops in place.
func newTimeline(stops []stop, length time.Duration) timeline {
	slices.SortFunc(stops, func(a, b stop) int { return cmp.Compare(a.start, b.start) })
	merged := stops[:0]
	for _, s := range stops {
		s = stop{start: max(s.start, 0), end: min(s.end, length)}
		switch last := len(merged) - 1; {
		case s.start >= s.end:
		case last < 0:
			merged = append(merged, s)
		case s.start <= merged[last].end:
			merged[last].end = max(merged[last].end, s.end)
		default:
			s.before = merged[last].through()
			merged = append(merged, s)
		}
	}
	return timeline{merged, length}
}

// pauseTimeline is false if a pause has no start. A pause that ends after wall
// lengthens the timeline, rather than go uncounted.
func pauseTimeline(pauses []results.Pause, wall time.Duration) (timeline, bool) {
	stops := make([]stop, len(pauses))
	for i := range pauses {
		start, ok := pauses[i].Start.Get()
		if !ok {
			return timeline{}, false
		}
		stops[i] = stop{start: start, end: start + pauses[i].Duration}
		wall = max(wall, stops[i].end)
	}
	return newTimeline(stops, wall), true
}

// edge is one end of a window that slides forward over a timeline.
type edge struct{ ahead []stop }

// stoppedBefore returns the stopped time before t, which must not move back.
func (e *edge) stoppedBefore(t time.Duration) time.Duration {
	for len(e.ahead) > 1 && e.ahead[1].start <= t {
		e.ahead = e.ahead[1:]
	}
	if len(e.ahead) == 0 {
		return 0
	}
	s := &e.ahead[0]
	return s.before + min(max(t, s.start), s.end) - s.start
}

// worstWindow returns the most stopped time in any window of length w. Some
// worst window starts with a stop or ends with the run: one that starts in a
// gap loses nothing by sliding forward, nor one within a stop by sliding back.
func (t timeline) worstWindow(w time.Duration) time.Duration {
	var worst time.Duration
	left, right := edge{t.stops}, edge{t.stops}
	for _, s := range t.stops {
		start := min(s.start, t.length-w)
		worst = max(worst, right.stoppedBefore(start+w)-left.stoppedBefore(start))
	}
	return worst
}
