package g1

import (
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// full slides all live objects but the humongous ones to the bottom of the heap, as old.
func (h *heap) full(cause mutator.Cause) {
	h.world.Collection(mutator.Full, cause, func(*mutator.Collection) {
		h.abandon()
		h.compactor.Mark(cause == mutator.LastDitch)
		spaces := make([]compact.Space, 0, len(h.regions.all))
		for i := range h.regions.all {
			r := &h.regions.all[i]
			if r.startsHumongous() && h.compactor.White(r.object) {
				h.releaseHumongous(r.object)
			}
			if r.startsHumongous() {
				object := r.object.Extent(h.world.Arena.Size(r.object))
				spaces = append(spaces, compact.Space{Span: object, Top: object.End, Pinned: true})
				h.untrack(r)
			} else if r.kind() != humongous {
				spaces = append(spaces, compact.Space{Span: r.Span, Top: r.Top()})
			}
		}
		h.compactor.Slide(spaces)
		for _, s := range spaces {
			if r := h.regionOf(s.Start); !s.Pinned {
				r.SetTop(s.Top)
				if s.Top == s.Start {
					h.become(r, free)
				} else {
					h.become(r, old)
				}
			}
		}
		h.regions.low, h.regions.high = 0, len(h.regions.all)-1
		h.policy.compacted(h.oldRegions(), h.world.Machine.Now())
		h.plan()
	})
}

// abandon ends any marking, mixed phase and refinement, and forgets the young regions.
func (h *heap) abandon() {
	if h.marking || h.scrubbing { // The cycle stays active until its thread has run, perhaps several collections later.
		h.world.Log.Info("marking abandoned for a full collection")
		h.world.Count(abandonedCycles, 1)
	}
	if h.cycles.Active() {
		h.cycles.Abandon()
		h.snapshotLog.Drain(func(region.Ref) {})
		h.marker.Abandon()
		h.marker.Clear(h.world.Arena.Span)
	}
	h.marking, h.scrubbing = false, false
	h.rootRegions, h.toRebuild, h.tracking = nil, nil, nil
	h.dropCandidates("a full collection")
	h.refiner.yield()
	clear(h.cards.Load().primary)
	for _, f := range []*filler{h.eden, h.survivor, h.old, h.popular} {
		f.reset()
	}
	for _, m := range h.world.All() {
		m.AllowPlainStores(region.Span{})
	}
}
