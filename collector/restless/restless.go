// Package restless moves every live object at every allocation and poll, and makes
// the pages that they left unreadable. So a workload that keeps a Ref across a
// safepoint fails at its first use of it. It is a check on workloads, and serves
// the verifier's moving mode; each step costs as much as the live data.
package restless

import (
	"errors"
	"fmt"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// ErrStale is the error of a run that used a stale Ref as a value. One that is followed makes a memory fault.
var ErrStale = errors.New(`invariant "a Ref is not kept across a safepoint" broken`)

// Spec describes the collector, which is not in the catalogue.
var Spec = collector.Spec{Name: "restless", Summary: "moves every object at every allocation and poll", New: newHeap}

// heap is a ring. Live objects lie in one window of it, and each move opens the next.
type heap struct {
	world     *mutator.World
	window    *region.Bump
	open      region.Span // The pages that can be touched.
	evacuator *evacuate.Evacuator
}

var pages = region.NewGrid(region.PageWords)

func newHeap(w *mutator.World) (mutator.Collector, error) {
	h := &heap{world: w, window: region.NewBump(region.Origin.Extent(0))}
	to := &evacuate.Buffers{Memory: w.Arena.Memory, Source: h.window, Size: w.Arena.Words()}
	h.evacuator = evacuate.New(w, w.Machine.NewGang("worker", 1), evacuate.Config{
		Grid: pages, Flags: make([]evacuate.Flag, w.Arena.Words()/region.PageWords), Survivor: to, Old: to,
	})
	h.open = h.window.Span
	w.Arena.Protect(h.ring(), false)
	w.TrapPolls(func(m *mutator.Mutator) { h.Collect(m, "poll") })
	return h, nil
}

func (h *heap) ring() region.Span {
	return region.Origin.Extent(h.world.Arena.Words() / region.PageWords * region.PageWords)
}

// move copies all live objects to a new window that has room for extra words more. It reports whether there was one.
func (h *heap) move(cause mutator.Cause, extra region.Words) bool {
	w, from := h.world, h.open
	size := region.Words(pages.Count(h.window.Used().Words()+extra+1)) * region.PageWords
	next, _ := region.Span{Start: from.End, End: h.ring().End}.Cut(size)
	if next.Words() < size {
		next, _ = region.Span{Start: region.Origin, End: from.Start}.Cut(size)
	}
	if next.Words() < size {
		return false
	}
	for id, root := range w.NamedRoots {
		h.check(*root, "it is in "+id.String())
	}
	w.Collection(mutator.Full, cause, func(*mutator.Collection) {
		w.Arena.Protect(next, true)
		h.window.Reset(next)
		h.open = next
		flags := h.evacuator.Flags[pages.Index(from.Start):pages.Index(from.End)]
		for i := range flags {
			flags[i] = evacuate.Condemned
		}
		h.evacuator.Begin(0)
		h.evacuator.Copy(false)
		h.evacuator.End()
		clear(flags)
		if !from.Empty() {
			w.Arena.Protect(from, false)
		}
	})
	return true
}

func (h *heap) check(r region.Ref, where string) {
	if r != region.Nil && !h.open.Contains(r) {
		panic(fmt.Errorf("%w: %s", ErrStale, where))
	}
}

func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) (r region.Ref) {
	for room := true; room; {
		if r = m.AllocateFrom(h.window, req); r != region.Nil {
			break
		}
		m.Pause(func() { room = h.move(mutator.AllocationFailure, req.Words) })
	}
	return r
}

func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	moved := true
	if m.Pause(func() { moved = h.move(cause, 0) }); !moved {
		panic(&mutator.OutOfMemory{Reason: "the moving mode needs a heap of three times the live data"})
	}
}

func (h *heap) Spaces() []mutator.Space {
	return []mutator.Space{{Name: "heap", Used: h.window.Used().Bytes(), Capacity: h.ring().Bytes()}}
}

func (h *heap) Attach(*mutator.Mutator) mutator.Barrier {
	return barrier{mutator.NoBarrier{Memory: h.world.Arena.Memory}, h}
}

// barrier catches a stale Ref that is stored and not followed.
type barrier struct {
	mutator.NoBarrier
	heap *heap
}

func (b barrier) Store(holder region.Ref, slot region.Addr, value region.Ref) {
	b.heap.check(value, "it is being stored")
	if first, end := b.Slots(holder, b.Shape(holder)); slot < first || slot >= end {
		panic("a store to a reference field that the object does not have")
	}
	b.SetSlot(slot, value.Slot())
}
