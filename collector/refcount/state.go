package refcount

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
)

// state is the collector's half of a header. A new object's is zero.
type state int32

const (
	countBits       = 26
	countMask state = 1<<countBits - 1

	mature   state = 1 << countBits       // It has seen the end of an epoch, and its fields are counted.
	unlogged state = 1 << (countBits + 1) // Coalescing: it has not been written in this epoch.
	suspect  state = 1 << (countBits + 2) // Immediate: a store has decremented it in this epoch.

	// The colours of trial deletion.
	black      state = 0                    // In use, as far as is known.
	purple     state = 1 << (countBits + 3) // A candidate.
	grey       state = 2 << (countBits + 3) // Its references have been subtracted.
	white      state = 3 << (countBits + 3) // Garbage, unless a black object proves to refer to it.
	colourMask       = white
)

func (s state) count() state  { return s & countMask }
func (s state) colour() state { return s & colourMask }

func (s state) painted(colour state) state { return s&^colourMask | colour }

func (h *heap) word(r region.Ref) *int32 { return h.mem.Int(r, 4) }

func (h *heap) state(r region.Ref) state { return state(*h.word(r)) }

// set is for a pause, or an object that no mutator can reach.
func (h *heap) set(r region.Ref, s state) { *h.word(r) = int32(s) }

func (h *heap) swap(r region.Ref, old, s state) bool {
	return atomic.CompareAndSwapInt32(h.word(r), int32(old), int32(s))
}

// plus adds n to a count, unless it is stuck.
func (h *heap) plus(s, n state) state {
	if s.count() == h.stuck {
		return s
	}
	return s + n
}

// slots returns the places of r's references.
func (h *heap) slots(r region.Ref) (first, end region.Addr) { return h.mem.Slots(r, h.mem.Shape(r)) }

func (h *heap) extent(r region.Ref) region.Span { return r.Extent(h.mem.Size(r)) }

func pop(list *[]region.Ref) region.Ref {
	last := len(*list) - 1
	r := (*list)[last]
	*list = (*list)[:last]
	return r
}
