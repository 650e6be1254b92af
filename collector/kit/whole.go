package kit

import (
	"math/bits"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Alignment returns the unit in which to divide a heap: usual, a power of two, or less if the heap is small.
func Alignment(heap, usual region.Bytes) region.Bytes {
	return min(usual, max(512, region.Bytes(1)<<(bits.Len64(uint64(heap))-1)/64))
}

// WholeHeap is a mutator.Collector that bumps through one space,
// has no barrier, and collects everything in a pause when the space is full.
type WholeHeap struct {
	Space     *region.Bump
	world     *mutator.World
	allocator *Allocator
	reclaim   func(clearSoft bool)
}

// NewWholeHeap allocates in s. reclaim is the collection, which leaves Space ready for more.
func NewWholeHeap(w *mutator.World, s region.Span, reclaim func(clearSoft bool)) *WholeHeap {
	w.UseBuffers(s.Words(), s.Words())
	return &WholeHeap{region.NewBump(s), w, NewAllocator(w), reclaim}
}

// Attach implements mutator.Collector.
func (h *WholeHeap) Attach(m *mutator.Mutator) mutator.Barrier {
	m.AllowPlainStores(h.world.Arena.Span)
	return mutator.NoBarrier{Memory: h.world.Arena.Memory}
}

// Allocate implements mutator.Collector.
func (h *WholeHeap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	return h.allocator.Allocate(m, func() region.Ref { return m.AllocateFrom(h.Space, req) },
		func() { h.full(mutator.AllocationFailure) },
		func() { h.full(mutator.LastDitch) })
}

// Collect implements mutator.Collector.
func (h *WholeHeap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	m.MustPause(func() { h.full(cause) })
}

// Spaces implements mutator.Collector.
func (h *WholeHeap) Spaces() []mutator.Space {
	return []mutator.Space{{Name: "heap", Used: h.Space.Used().Bytes(), Capacity: h.Space.Bytes()}}
}

func (h *WholeHeap) full(cause mutator.Cause) {
	w := h.world
	w.Collection(mutator.Full, cause, func(c *mutator.Collection) {
		h.reclaim(cause == mutator.LastDitch)
		w.ResizeBuffers(h.Space.Free().Words())
		w.Log.Info("the whole heap was collected", zap.Int("gc_id", c.GC), zap.String("cause", string(cause)),
			zap.Int64("kept_bytes", int64(h.Space.Used().Bytes())), zap.Int64("free_bytes", int64(h.Space.Free().Bytes())))
	})
}
