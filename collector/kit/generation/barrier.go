package generation

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// CardBeforeStore is a fault of the card barrier, which matters only beside a concurrent cleaner.
var CardBeforeStore = &mutator.Fault{Name: "card-before-store", Effect: "the barrier marks the card and then stores"}

// barrier is the card-marking barrier. It keeps a young object from hiding behind
// an old one, which a young collection does not trace. While a concurrent marker
// runs, it also keeps a white object from hiding behind a black one.
//
// The store comes before the mark. Otherwise a cleaner could miss it:
//
//	mutator: mark the card                        store
//	cleaner:               clean the card, scan it
type barrier struct {
	mutator.NoBarrier
	cards   remset.CardTable
	young   region.Span
	watched *region.Span
}

// Watch makes stores of references into s dirty their cards. It is at first the
// young generation. The world must be stopped.
func (h *Heap) Watch(s region.Span) { h.watched = s }

// Attach implements mutator.Collector.
func (h *Heap) Attach(m *mutator.Mutator) mutator.Barrier {
	m.AllowPlainStores(h.Young())
	if h.world.Fault == kit.NoCardMark {
		return mutator.NoBarrier{Memory: h.world.Arena.Memory}
	}
	return h.remembered.newBarrier()
}

func (c *cardSet) newBarrier() mutator.Barrier {
	h := c.heap
	b := &barrier{mutator.NoBarrier{Memory: h.world.Arena.Memory}, h.Cards, h.Young(), &h.watched}
	if h.world.Fault == CardBeforeStore {
		return cardFirst{b, h.world.Machine}
	}
	return b
}

func (b *barrier) Store(_ region.Ref, slot region.Addr, value region.Ref) {
	b.SetSlot(slot, value.Slot())
	b.mark(slot, value)
}

func (b *barrier) CompareAndSwap(holder region.Ref, slot region.Addr, old, value region.Ref) bool {
	swapped := b.SwapSlot(slot, old.Slot(), value.Slot())
	if swapped && !b.young.Contains(holder) {
		b.mark(slot, value)
	}
	return swapped
}

func (b *barrier) mark(slot region.Addr, value region.Ref) {
	if b.watched.Contains(value) {
		region.OrderStores()
		b.cards.Mark(slot, remset.Dirty)
	}
}

type cardFirst struct {
	*barrier
	machine *sched.Machine
}

func (b cardFirst) Store(_ region.Ref, slot region.Addr, value region.Ref) {
	b.mark(slot, value)
	b.machine.Point("card marked")
	b.SetSlot(slot, value.Slot())
}
