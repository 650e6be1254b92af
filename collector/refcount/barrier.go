package refcount

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// local is what one mutator has done in this epoch. It is also its region.Source.
type local struct {
	mutator.NoBarrier
	heap *heap
	m    *mutator.Mutator

	nursery  []region.Span // Its new objects.
	buffer   int           // Which of those is its allocation buffer.
	modified []region.Ref  // Coalescing: the mature objects that it was first to write...
	old      []region.Ref  // ...and what each of their fields held.
	suspects []region.Ref  // Immediate: the objects that it was first to decrement.
	tally    tally
	_        [64]byte
}

func (l *local) beginEpoch() {
	l.nursery, l.modified, l.old, l.suspects = l.nursery[:0], l.modified[:0], l.old[:0], l.suspects[:0]
	l.m.AllowPlainStores(region.Span{})
}

// Claim implements region.Source. A claim that can stretch is for a buffer, and
// all in that is new, so coalescing needs no barrier there.
func (l *local) Claim(least, most region.Words) region.Span {
	claim := l.heap.Claim(least, most)
	if claim.Empty() {
		return claim
	}
	if most > least {
		if l.buffer = len(l.nursery); !l.heap.immediate {
			l.m.AllowPlainStores(claim)
		}
	}
	l.nursery = append(l.nursery, claim)
	l.heap.young.Add(int64(claim.Words()))
	return claim
}

// Unclaim implements region.Source.
func (l *local) Unclaim(rest region.Span) bool {
	l.nursery[l.buffer].End = rest.Start
	l.heap.young.Add(-int64(rest.Words()))
	return l.heap.Unclaim(rest)
}

// coalescingBarrier keeps what an object held at the last epoch from being forgotten,
// and what it holds at the next from being missed. Values in between never need counting.
type coalescingBarrier struct{ *local }

func (b coalescingBarrier) Store(holder region.Ref, slot region.Addr, value region.Ref) {
	if state(b.Header(holder).State())&unlogged != 0 {
		if b.heap.world.Fault == LogAfterStore {
			b.SetSlot(slot, value.Slot())
		}
		b.log(holder)
	}
	b.SetSlot(slot, value.Slot())
}

func (b coalescingBarrier) CompareAndSwap(holder region.Ref, slot region.Addr, old, value region.Ref) bool {
	if b.heap.state(holder)&unlogged != 0 {
		b.log(holder)
	}
	return b.SwapSlot(slot, old.Slot(), value.Slot())
}

// log copies the fields first and takes the flag second. Nobody writes them until the
// flag is gone, so the winner's copy is right, and the losers drop theirs. In the other order:
//
//	first:  take the flag                         copy the new value, which has no count
//	second:               flag is gone, store
func (b coalescingBarrier) log(holder region.Ref) {
	h, kept := b.heap, len(b.old)
	first, end := h.slots(holder)
	for a := first; a < end; a++ {
		b.old = append(b.old, b.Slot(a).Ref())
	}
	h.world.Machine.Work(sched.Remember, 1)
	h.world.Machine.Work(sched.CopyWord, int(end-first)/2)
	h.world.Machine.Point("fields copied")
	for s := h.state(holder); s&unlogged != 0; s = h.state(holder) {
		if h.swap(holder, s, s&^unlogged) {
			b.modified = append(b.modified, holder)
			b.tally.logged++
			return
		}
	}
	b.old = b.old[:kept]
}

// immediateBarrier counts each store. It increments before it writes, so a count is never
// too low, and writes by swapping, so each old value is decremented once. With a plain write:
//
//	first:  read old        write, decrement old
//	second:          read old                    write, decrement old again
type immediateBarrier struct{ *local }

func (b immediateBarrier) Store(_ region.Ref, slot region.Addr, value region.Ref) {
	b.increment(value)
	for {
		if old := b.Slot(slot); b.SwapSlot(slot, old, value.Slot()) {
			b.decrement(old.Ref())
			return
		}
	}
}

func (b immediateBarrier) CompareAndSwap(_ region.Ref, slot region.Addr, old, value region.Ref) bool {
	b.increment(value)
	swapped := b.SwapSlot(slot, old.Slot(), value.Slot())
	if !swapped {
		old = value
	}
	b.decrement(old)
	return swapped
}

func (b immediateBarrier) increment(r region.Ref) {
	if r != region.Nil {
		b.tally.increments++
		b.change(r, 1, 0)
	}
}

// decrement cannot free r, which a root may hold. It leaves a suspect for the pause to
// judge: the suspects with no count are Deutsch and Bobrow's zero count table.
func (b immediateBarrier) decrement(r region.Ref) {
	if r == region.Nil {
		return
	}
	if b.tally.decrements++; b.change(r, -1, suspect)&suspect == 0 && b.heap.world.Fault != NoSuspects {
		b.suspects = append(b.suspects, r)
	}
}

// change adds n to r's count and sets a flag, as one step, and returns the state before.
func (b immediateBarrier) change(r region.Ref, n, flag state) state {
	h := b.heap
	h.world.Machine.Work(sched.Remember, 1)
	for {
		s := h.state(r)
		h.world.Machine.Point("count read")
		if h.swap(r, s, h.plus(s, n)|flag) {
			b.tally.note(s, n, h.stuck)
			return s
		}
	}
}
