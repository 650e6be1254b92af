package immix

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// The state in a header is 0 for a new object. Otherwise it is the stamp of the
// collection that last marked it, which is even and grows, and this bit.
const loggedBit = 1

func isNew(h region.Header) bool { return h.State() == 0 }

func needsLog(h region.Header) bool { return !isNew(h) && h.State()&loggedBit == 0 }

// barrier logs an old object at the first store into it after a collection. A young
// collection does not trace old objects, so a new one could otherwise hide behind it.
type barrier struct {
	mutator.NoBarrier
	log *remset.Log
}

func (b *barrier) Store(holder region.Ref, slot region.Addr, value region.Ref) {
	b.SetSlot(slot, value.Slot())
	b.remember(holder)
}

func (b *barrier) CompareAndSwap(holder region.Ref, slot region.Addr, old, value region.Ref) bool {
	b.remember(holder)
	return b.SwapSlot(slot, old.Slot(), value.Slot())
}

func (b *barrier) remember(holder region.Ref) {
	if h := b.Header(holder); needsLog(h) && b.SwapHeader(holder, h, h.Shape().Header(h.State()|loggedBit)) {
		b.log.Add(holder)
	}
}
