package zgc

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// barrier is one mutator's slow paths.
type barrier struct {
	*heap
	m      *mutator.Mutator
	log    *remset.Log
	plain  region.Span // Pages taken since marking last started, whose stores need no barrier.
	healed int64
	copied mutator.Work
}

// Load keeps the mutator from ever holding an object's old place, so no store can
// go to a copy that is being left behind. With one generation it also marks: the
// mutator then holds no white object that it could hide behind a black one.
func (b *barrier) Load(slot region.Addr) region.Ref {
	s := b.mem.Slot(slot)
	r := place(s)
	if f := b.forwardingOf(s); f != nil {
		r = b.forward(f, r, &b.copied)
	}
	if !b.generational {
		b.KeepAlive(r)
	}
	b.heal(slot, s, r)
	b.healed++
	return r
}

// Store serves two generations. It logs what it overwrites, so that no path of the
// snapshot is cut before marking has followed it. It remembers an old slot that
// refers to a young object, which a minor marking would not find.
func (b *barrier) Store(holder region.Ref, slot region.Addr, value region.Ref) {
	if b.marking && b.world.Fault != kit.NoSATBBarrier {
		b.KeepAlive(b.Decode(b.mem.Slot(slot)))
	}
	b.mem.SetSlot(slot, b.encode(value))
	b.stored(holder, slot, value)
}

func (b *barrier) stored(holder region.Ref, slot region.Addr, value region.Ref) {
	if b.ageOf(holder) == old && b.ageOf(value).young() && b.world.Fault != NoRememberedSlot {
		b.remembered.add(slot)
	}
}

// CompareAndSwap compares objects, not slots: one object has slots of several colours
// and places. It tries again if the slot was only healed.
func (b *barrier) CompareAndSwap(holder region.Ref, slot region.Addr, expected, value region.Ref) bool {
	for {
		s := b.mem.Slot(slot)
		if s&^b.colours.good > placeBits {
			b.Load(slot)
			continue
		}
		if place(s) != expected {
			return false
		}
		b.world.Machine.Point("swapping a slot")
		if b.mem.SwapSlot(slot, s, b.encode(value)) {
			b.KeepAlive(expected)
			b.stored(holder, slot, value)
			return true
		}
	}
}

// KeepAlive has obj marked, if marking is in progress.
func (b *barrier) KeepAlive(obj region.Ref) {
	if b.marking && b.marker.White(obj) {
		b.log.Add(obj)
	}
}

// allocatedIn lets stores skip the barrier in a page that is new since marking last
// started: it is young, and no part of the snapshot.
func (b *barrier) allocatedIn(page region.Span) {
	if !b.generational || b.plain.Contains(page.Start) {
		return
	}
	if b.plain.End == page.Start {
		page.Start = b.plain.Start
	}
	b.allowPlain(page)
}

func (b *barrier) allowPlain(s region.Span) {
	b.plain = s
	b.m.AllowPlainStores(s)
}

// recolour gives the mutators the good colour. The world must be stopped.
func (h *heap) recolour() {
	for _, b := range *h.barriers.Load() {
		b.m.SetColour(h.colours.good)
	}
}

// report adds what the barrier has done to the counters. Its mutator must be at a safepoint.
func (b *barrier) report() {
	b.world.Count(healedSlots, b.healed)
	b.world.Count(mutatorCopies, b.copied.Objects)
	b.world.Count(mutator.CopiedBytes, int64(b.copied.Bytes))
	b.healed, b.copied = 0, mutator.Work{}
}
