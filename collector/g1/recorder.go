package g1

import (
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// recorder gathers one thread's additions to remembered sets, to add them under few locks.
type recorder struct {
	scanner remset.Scanner[evacuate.Flag]
	cards   [][]remset.Card // For each region.
	touched []uint
	_       [64]byte
}

func (r *recorder) prepare(h *heap) {
	if r.cards == nil {
		r.cards = make([][]remset.Card, len(h.flags))
		r.scanner = remset.Scanner[evacuate.Flag]{Memory: h.world.Arena.Memory, Offsets: h.offsets, Grid: h.grid, Wanted: h.flags, Sieve: region.NewSieve(h.world.Arena, h.world.Arena.Span)}
	}
}

// note gathers the references from slots into tracked regions. It marks the cards
// of those that lead to young ones in keep, unless that is nil.
func (r *recorder) note(h *heap, slots []region.Addr, keep remset.CardTable) {
	for _, slot := range slots {
		to := h.grid.Index(h.world.Arena.Slot(slot).Ref())
		if to == h.grid.Index(slot.Word()) || to >= uint(len(h.flags)) || h.flags[to] == 0 {
			continue
		}
		if h.flags[to]&evacuate.Young != 0 {
			if keep != nil {
				keep.Mark(slot, remset.Seen)
			}
		} else if card, noted := remset.CardOf(slot), r.cards[to]; len(noted) == 0 {
			r.cards[to], r.touched = append(noted, card), append(r.touched, to)
		} else if noted[len(noted)-1] != card {
			r.cards[to] = append(noted, card)
		}
	}
}

func (r *recorder) flush(h *heap) {
	for _, to := range r.touched {
		h.regions.all[to].remset.Add(r.cards[to])
		h.world.Machine.Work(sched.Remember, len(r.cards[to]))
		r.cards[to] = r.cards[to][:0]
	}
	r.touched = r.touched[:0]
}

// liveFilter keeps walks away from dead objects that have not been scrubbed.
func (h *heap) liveFilter() func(region.Ref) bool {
	if h.scrubbing {
		return h.isLive
	}
	return nil
}
