package zgc

import (
	"cmp"
	"slices"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// relocationSet is what a cycle does with the pages that it has marked.
type relocationSet struct {
	pending bool          // From mark end to relocate start.
	active  bool          // From there until the remembered set is whole again.
	left    *sched.Signal // The last copier has left a closed page.
	dropped [2][]*forwarding

	tables   []*forwarding // Of the pages that move, in order.
	byPage   []*forwarding
	staying  []*page
	promoted []*page       // Those of staying that become old.
	marked   []region.Span // Where marks are to be cleared.
}

// nextAge returns the age of p's survivors.
func (h *heap) nextAge(p *page) age {
	switch a := h.ages[p.index]; {
	case !h.generational:
		return eden + 1
	case a >= h.tenuring || h.plan.scope >= promoting:
		return old
	default:
		return a + 1
	}
}

// selectRelocationSet frees dead pages, and prepares the tables of those that will move.
func (h *heap) selectRelocationSet() {
	set := &h.relocate
	for _, tables := range set.dropped {
		h.spare = append(h.spare, slices.DeleteFunc(tables, func(f *forwarding) bool { return f == nil })...)
	}
	var collected []*page
	for i := 0; i < len(h.ages); i++ {
		if p := &h.pages.all[i]; h.marker.Limits[i] != region.Nil {
			collected = append(collected, p)
			i += h.length(p) - 1
		}
	}
	states := make([]mutator.RegionState, len(h.ages))
	h.each("concurrent-free-pages", len(collected), func(_, i int, work *mutator.Work) {
		p := collected[i]
		p.live = h.marker.Bits.Count(p.Span)
		h.world.Machine.Work(sched.TableWord, int(p.Words()/region.BitmapWords))
		h.describe(p, states)
		if p.live == 0 {
			work.Bytes = p.Bytes()
			h.release(p)
		}
	})
	h.choose(slices.DeleteFunc(collected, func(p *page) bool { return p.live == 0 }))
	h.each("concurrent-select-relocation-set", len(set.tables), func(_, i int, work *mutator.Work) {
		*work = mutator.Work{Objects: int64(h.build(set.tables[i])), Bytes: set.tables[i].page.live.Bytes()}
	})
	h.snapshot(states)
}

// choose divides the live pages into those that move and those that stay.
func (h *heap) choose(live []*page) {
	set := &h.relocate
	set.tables, set.staying, set.promoted, set.marked = set.tables[:0], set.staying[:0], set.promoted[:0], set.marked[:0]
	set.byPage = make([]*forwarding, len(h.ages))
	var young, olds []*page
	for _, p := range live {
		switch set.marked = append(set.marked, p.Span); {
		case p.large:
		case h.ages[p.index].young() && h.generational && h.plan.scope < everything:
			young = append(young, p)
		default:
			olds = append(olds, p)
		}
	}
	moving := olds // All of them, lowest first, which also joins up the free pages.
	if h.plan.scope < everything {
		moving = append(h.sparsest(young, h.policy.youngLimit), h.sparsest(olds, h.policy.oldLimit)...)
	}
	for _, p := range moving {
		set.byPage[p.index] = h.newForwarding(p)
		set.tables = append(set.tables, set.byPage[p.index])
	}
	for _, p := range live {
		if set.byPage[p.index] == nil {
			if set.staying = append(set.staying, p); h.ages[p.index] != old && h.nextAge(p) == old {
				set.promoted = append(set.promoted, p)
			}
		}
	}
	h.world.Log.Info("relocation set", zap.Int("live_pages", len(live)), zap.Int("relocated_pages", len(moving)),
		zap.Int("pages_promoted_in_place", len(set.promoted)), zap.Int("free_pages", int(h.pages.free.Load())))
}

func (h *heap) sparsest(pages []*page, limit float64) []*page {
	slices.SortStableFunc(pages, func(a, b *page) int { return cmp.Compare(a.live, b.live) })
	live := make([]region.Words, len(pages))
	for i, p := range pages {
		live[i] = p.live
	}
	return pages[:worthRelocating(live, h.grid.Words(), limit)]
}

func (h *heap) kindOf(a age) string {
	switch {
	case a == free:
		return "free"
	case a == eden:
		return "eden"
	case a == old || !h.generational:
		return "old"
	default:
		return "survivor"
	}
}

// describe notes how marking found a page.
func (h *heap) describe(p *page, states []mutator.RegionState) {
	size := h.grid.Words().Bytes()
	for i := range h.length(p) {
		live := min(p.live.Bytes()-region.Bytes(i)*size, size)
		state := mutator.RegionState{Kind: h.kindOf(h.ages[p.index]), Used: size, Live: max(live, 0), Cards: -1, Reason: "too little to gain"}
		if p.large {
			state.Kind, state.Reason = "humongous", "a large page never moves"
		}
		if p.live == 0 {
			state.Chosen, state.Reason = true, "nothing in it is live"
		}
		states[p.index+i] = state
	}
}

// snapshot records the choice. It is not in a pause, where it would take time in proportion to the heap.
func (h *heap) snapshot(states []mutator.RegionState) {
	h.world.Snapshot(len(states), func(i int) mutator.RegionState {
		state, a := states[i], h.ages[i]
		switch {
		case h.relocate.byPage[i] != nil:
			state.Chosen, state.Reason = true, "in the relocation set"
		case state.Kind != "":
		case a == free:
			state = mutator.RegionState{Kind: h.kindOf(a), Live: -1, Cards: -1}
		default:
			state = mutator.RegionState{Kind: h.kindOf(a), Used: h.grid.Words().Bytes(), Live: -1, Cards: -1, Reason: "this cycle does not mark it"}
		}
		return state
	})
}
