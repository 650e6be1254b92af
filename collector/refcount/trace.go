package refcount

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// trace is the backup: it marks what is reachable and counts it afresh, which frees
// cycles, loosens stuck counts and makes the epoch's logs needless.
func (h *heap) trace(clearSoft bool) {
	w := h.world
	h.marker.Clear(w.Arena.Span)
	w.Phase("scan-roots", h.marker.GreyRoots)
	h.marker.Conclude(clearSoft)
	h.live, h.dead, h.held = h.CountLive(), h.dead[:0], h.held[:0]
	h.phase("recount", h.trial.pass(h.recount))
}

func (h *heap) recount() {
	for r := range h.liveObjects {
		h.set(r, mature|unlogged)
	}
	edges := h.trial.edges
	for r := range h.liveObjects {
		for child := range h.trial.children(r) {
			h.set(child, h.plus(h.state(child), 1))
		}
	}
	h.tally.cycleEdges += h.trial.edges - edges
	h.holdRoots()
	for place := range h.world.WeakRoots {
		h.hold(*place)
	}
}

func (h *heap) liveObjects(yield func(region.Ref) bool) {
	rest, objects := h.world.Arena.Span, 0
	for run := h.Live.NextRun(rest); !run.Empty(); run = h.Live.NextRun(rest) {
		for r := run.Start; r < run.End; r = h.mem.After(r, h.mem.Shape(r)) {
			if objects++; !yield(r) {
				return
			}
		}
		rest.Start = run.End
	}
	h.world.Machine.Work(sched.WalkObject, objects)
}
