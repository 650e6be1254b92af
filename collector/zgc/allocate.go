package zgc

import (
	"fmt"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

const (
	// A cycle is futile if a mutator stalls, and it yields under one page in futileShare.
	futileShare = 50
	// futileLimit is how many futile cycles in a row, or last-ditch ones whose yield
	// other mutators take, count as out of memory.
	futileLimit = 5
)

func (h *heap) almostNothing(pages int) bool { return futileShare*pages < len(h.ages) }

// Allocate implements mutator.Collector.
func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	r := h.allocate(m, req)
	if r == region.Nil && h.grid.Count(req.Words) <= h.policy.capacity {
		thrashing := false
		m.Stall(allocationStall, func() {
			if thrashing = h.thrashing(m); !thrashing {
				r = h.stall(m, req)
			}
		})
		if thrashing {
			panic(&mutator.OutOfMemory{Reason: fmt.Sprintf("%d cycles in a row each made room for under %d%% of a heap of %v",
				futileLimit, 100/futileShare, h.world.Arena.Capacity())})
		}
	}
	return r
}

func (h *heap) allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	if req.Words > h.grid.Words()/2 {
		if p := h.take(eden, h.grid.Count(req.Words), true); p != nil {
			return req.Format(h.mem, p.Start)
		}
		return region.Nil
	}
	r := m.AllocateFrom(&h.fillers[eden], req)
	if r != region.Nil {
		h.barrierOf(m).allocatedIn(h.grid.Region(int(h.grid.Index(r))))
	}
	return r
}

// thrashing reports whether cycles keep being futile, even one that frees all that can be freed.
func (h *heap) thrashing(m *mutator.Mutator) bool {
	if h.demands.futile.Load() < futileLimit {
		return false
	}
	h.complete(m, plan{everything, mutator.LastDitch})
	return h.demands.futile.Swap(0) >= futileLimit && h.almostNothing(h.pages.available())
}

// stall waits for room: through the cycle in progress, and then through ever wider ones.
func (h *heap) stall(m *mutator.Mutator, req mutator.Request) region.Ref {
	d := &h.demands
	until := func(ended func() bool) region.Ref {
		for {
			d.stalled.Store(true)
			events, last := d.events.Load(), ended()
			if r := h.allocate(m, req); r != region.Nil || last {
				return r
			}
			m.Block(func() { d.changed.Await(func() bool { return d.events.Load() != events }) })
		}
	}
	begun := h.cycles.Begun()
	r := until(func() bool { return d.ended.Load() >= begun })
	if r == region.Nil && h.generational {
		r = until(h.demand(plan{minor, allocationStall}))
	}
	if r == region.Nil {
		r = until(h.demand(plan{promoting, allocationStall}))
	}
	for tries, taken := 0, int64(-1); r == region.Nil && tries < futileLimit && taken != h.pages.taken.Load(); tries++ {
		taken = h.pages.taken.Load()
		r = until(h.demand(plan{everything, mutator.LastDitch}))
	}
	return r
}
