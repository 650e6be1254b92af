package main

import (
	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Cheney copies the live objects from one half of the heap to the other.
var Cheney = collector.Spec{
	Name: "cheney", Summary: "a semispace collector", Options: kit.AllocatorOptions(),
	New: func(w *mutator.World) (mutator.Collector, error) {
		first, second := w.Arena.Cut(w.Arena.Words() / 2)
		h := &halves{w: w, from: second}
		h.WholeHeap = kit.NewWholeHeap(w, first, h.collect)
		return h, nil
	},
}

type halves struct {
	*kit.WholeHeap // Allocates in its Space, and calls collect when that is full.
	w              *mutator.World
	from           region.Span // The other half.
	scan, free     region.Ref  // The copies between these are still to be scanned.
}

func (h *halves) collect(clearSoft bool) {
	to := h.from
	h.from, h.scan, h.free = h.Space.Span, to.Start, to.Start
	for root := range h.w.Roots {
		*root = h.Retain(*root)
	}
	h.Finish()
	h.w.ProcessReferences(h, clearSoft)
	h.Space.Reset(to)
	h.Space.SetTop(h.free)
	h.w.Count(mutator.CopiedBytes, int64(h.Space.Used().Bytes()))
	h.w.Check.Freed(h.from)
}

// Collects reports whether this collection decides the fate of r.
func (h *halves) Collects(r region.Ref) bool { return h.from.Contains(r) }

// Find returns the place of r if it survives so far, or else Nil.
func (h *halves) Find(r region.Ref) region.Ref {
	if h.Collects(r) && !h.w.Arena.Header(r).Forwarded() {
		return region.Nil
	}
	return h.Retain(r)
}

// Retain returns the copy of r. The first visit makes it, and leaves its place in r.
func (h *halves) Retain(r region.Ref) region.Ref {
	if !h.Collects(r) {
		return r
	}
	mem := h.w.Arena
	if header := mem.Header(r); !header.Forwarded() {
		size := mem.Size(r)
		mem.Copy(h.free, r, size)
		mem.SetHeader(r, header.ForwardedTo(h.free))
		h.free = h.free.Plus(size)
		h.w.Machine.Work(sched.CopyObject, 1)
		h.w.Machine.Work(sched.CopyWord, int(size))
	}
	return mem.Header(r).Forwardee()
}

// Finish scans the copies, which makes more, until none is left.
func (h *halves) Finish() {
	for mem := h.w.Arena; h.scan < h.free; h.scan = h.scan.Plus(mem.Size(h.scan)) {
		for slot, end := mem.Slots(h.scan, mem.Shape(h.scan)); slot < end; slot++ {
			mem.SetSlot(slot, h.Retain(mem.Slot(slot).Ref()).Slot())
		}
	}
}
