package g1

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// rememberedInvariant is what the card barrier, the refiner and the evacuator keep between them.
const rememberedInvariant = "cards or remembered sets cover references into regions that may be collected"

func (h *heap) remembered(e mutator.Edge) bool {
	from, to, tables := h.regionOf(e.Slot.Word()), h.regionOf(e.Target), h.cards.Load()
	return !from.isOld() || from == to || to.isOld() && !to.complete ||
		tables.primary.Marked(e.Slot) || tables.refining.Marked(e.Slot) || to.remset.Has(remset.CardOf(e.Slot))
}

// barrier is one mutator's pair of barriers.
type barrier struct {
	mutator.NoBarrier
	heap    *heap
	cards   remset.CardTable
	log     *remset.Log
	dirtied int // Cards that the refiner has not been told of.
	_       [64]byte
}

// Attach implements mutator.Collector.
func (h *heap) Attach(*mutator.Mutator) mutator.Barrier {
	b := &barrier{NoBarrier: mutator.NoBarrier{Memory: h.world.Arena.Memory}, heap: h, cards: h.cards.Load().primary, log: h.snapshotLog.NewLog()}
	h.regions.lock.Lock()
	defer h.regions.lock.Unlock()
	h.barriers = append(h.barriers, b)
	if fault := h.world.Fault; fault == kit.NoCardMark || fault == kit.NoSATBBarrier || fault == NullStoreUnlogged {
		return faultyBarrier{b, fault}
	}
	return b
}

func (b *barrier) Store(_ region.Ref, slot region.Addr, value region.Ref) {
	if b.heap.marking {
		b.KeepAlive(b.Slot(slot).Ref())
	}
	b.SetSlot(slot, value.Slot())
	b.remember(slot, value)
}

func (b *barrier) CompareAndSwap(_ region.Ref, slot region.Addr, old, value region.Ref) bool {
	if !b.SwapSlot(slot, old.Slot(), value.Slot()) {
		return false
	}
	b.KeepAlive(old)
	b.remember(slot, value)
	return true
}

// KeepAlive is the snapshot barrier. It keeps an object from hiding by having its
// last unscanned reference overwritten, or by having had only a weak one.
func (b *barrier) KeepAlive(obj region.Ref) {
	if h := b.heap; h.marking && h.marker.White(obj) {
		b.log.Add(obj)
	}
}

// reportCards is how many cards a mutator dirties before it tells the refiner.
const reportCards = 64

// remember is the card barrier. It keeps an object from hiding behind an old one in
// a region that is not being collected. Only a pause or the refiner cleans a card,
// and the refiner first takes the table away, so there is no race to fence against.
func (b *barrier) remember(slot region.Addr, value region.Ref) {
	h := b.heap
	to := h.grid.Index(value)
	if to >= uint(len(h.flags)) || h.flags[to] == 0 {
		return
	}
	if from := h.grid.Index(slot.Word()); from == to || h.flags[from]&evacuate.Young != 0 || b.cards.Marked(slot) {
		return
	}
	if h.flags[to]&evacuate.Young != 0 {
		b.cards.Mark(slot, remset.Seen) // The next pause must scan it anyway.
		return
	}
	b.cards.Mark(slot, remset.Dirty)
	if b.dirtied++; b.dirtied >= h.world.Machine.Batch(reportCards) {
		h.refiner.add(b.dirtied)
		b.dirtied = 0
	}
}

type faultyBarrier struct {
	*barrier
	fault *mutator.Fault
}

func (b faultyBarrier) Store(_ region.Ref, slot region.Addr, value region.Ref) {
	if b.fault == kit.NoCardMark || b.fault == NullStoreUnlogged && value != region.Nil {
		b.KeepAlive(b.Slot(slot).Ref())
	}
	b.SetSlot(slot, value.Slot())
	if b.fault != kit.NoCardMark {
		b.remember(slot, value)
	}
}
