package zgc

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

var errTwoCopies = errors.New(`invariant "an object has one copy" broken: it was copied while its page was being compacted in place`)

// forward returns the new place of an object, and relocates it if nobody has.
func (h *heap) forward(f *forwarding, from region.Ref, work *mutator.Work) region.Ref {
	entry := f.entry(from)
	if atomic.LoadUint32(entry) == 0 {
		h.world.Machine.Point("an object has no copy")
		copied := false
		if h.enter(f) {
			copied = h.copy(f, from, entry, work)
			h.leave(f)
		}
		if !copied {
			h.finish(f, work)
		}
	}
	return region.Ref(atomic.LoadUint32(entry))
}

// relocatePage empties a page, or else compacts it.
func (h *heap) relocatePage(f *forwarding, work *mutator.Work) {
	if !h.alwaysSlide && h.enter(f) {
		h.copyAll(f, work)
		h.leave(f)
	}
	h.finish(f, work)
}

// copyAll copies objects, a prefetched batch at a time, while there is room.
func (h *heap) copyAll(f *forwarding, work *mutator.Work) {
	batch := make([]region.Ref, 0, steal.FetchBatch)
	flush := func() bool {
		h.mem.Prefetch(batch)
		for _, from := range batch {
			if !h.copy(f, from, f.entry(from), work) {
				return false
			}
		}
		batch = batch[:0]
		return true
	}
	for from := range f.unmoved {
		if batch = append(batch, from); len(batch) == cap(batch) && !flush() {
			return
		}
	}
	flush()
}

// enter lets a thread copy from a page, unless it is closed. It counts the thread and
// tests in one step, or the thread could read what is being overwritten:
//
//	copier: not closed                                   count, copy
//	closer:              close, no copiers, compact
func (h *heap) enter(f *forwarding) bool {
	if f.copiers.Add(1) < closed || h.world.Fault == CopyDuringCompaction {
		return true
	}
	h.leave(f)
	return false
}

func (h *heap) leave(f *forwarding) {
	if f.copiers.Add(-1) == closed {
		h.relocate.left.Notify()
	}
}

// copy gives an object a new place, and reports whether there was room. Copiers race
// for the entry, and a loser takes back its copy, which nobody has seen.
func (h *heap) copy(f *forwarding, from region.Ref, entry *uint32, work *mutator.Work) bool {
	size, filler := h.mem.Size(from), &h.fillers[f.to]
	to := filler.Claim(size, size)
	if to.Empty() {
		return false
	}
	if !h.move(f, from, to, entry, work) {
		filler.Unclaim(to)
	}
	return true
}

// move reports whether its copy became the object.
func (h *heap) move(f *forwarding, from region.Ref, to region.Span, entry *uint32, work *mutator.Work) bool {
	h.mem.Copy(to.Start, from, to.Words())
	machine := h.world.Machine
	machine.Work(sched.CopyObject, 1)
	machine.Work(sched.CopyWord, int(to.Words()))
	machine.Point("an object has been copied")
	if !atomic.CompareAndSwapUint32(entry, 0, uint32(to.Start)) {
		return false
	}
	work.Objects++
	work.Bytes += to.Bytes()
	if f.to == old {
		h.rememberSlots(to.Start)
	}
	return true
}

// finish returns once every object of a page has a new place. The first thread to come
// closes the page, and frees it or compacts what is left. The caller must have left
// the page, or it would wait for itself. No thread waits here for one that can stop at a safepoint.
func (h *heap) finish(f *forwarding, work *mutator.Work) {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.copiers.Load() >= closed {
		return
	}
	f.copiers.Add(closed)
	h.relocate.left.Await(func() bool { return f.copiers.Load() == closed })
	if slices.Contains(f.entries, 0) {
		h.compactInPlace(f, slices.Collect(f.unmoved), work)
	} else {
		h.release(f.page)
	}
}

// compactInPlace slides objects to the start of their page. The room that this makes takes the next copies.
func (h *heap) compactInPlace(f *forwarding, objects []region.Ref, work *mutator.Work) {
	p := f.page
	h.forget(p)
	h.setAge(p, f.to)
	h.world.Machine.Point("compacting in place")
	top := p.Start
	for _, from := range objects {
		to := top.Extent(h.mem.Size(from))
		if !h.move(f, from, to, f.entry(from), work) {
			panic(errTwoCopies)
		}
		top = to.End
	}
	h.world.Check.Freed(region.Span{Start: top, End: p.End})
	p.SetTop(top)
	h.fillers[f.to].current.Store(p)
	h.world.Count(compactedInPlace, 1)
}

// rememberSlots does for an object that has become old, or moved, what the store barrier would have done.
// A slot that a minor cycle leaves stale is remembered in any case, so that the next one remaps it.
func (h *heap) rememberSlots(r region.Ref) {
	for slot, end := h.mem.Slots(r, h.mem.Shape(r)); slot < end; slot++ {
		s := h.mem.Slot(slot)
		if f := h.forwardingOf(s); f == nil && h.ageOf(place(s)).young() || f != nil && (f.to != old || !h.plan.major()) {
			h.remembered.add(slot)
		}
	}
}
