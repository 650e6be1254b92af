package sweep

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// The counters of fragmentation. The first five are sums over the surveys, and the last two over the failures.
const (
	Surveys          = "surveys"
	FreeBytes        = "free-bytes"
	FreeHoles        = "free-holes"
	LargestHoleBytes = "largest-hole-bytes"
	SplinterBytes    = "splinter-bytes" // In holes that are too small to list.
	Failures         = "failed-allocations"
	StrandedBytes    = "stranded-bytes" // Free, and of no use to the allocation that failed.
)

// Survey counts the holes that the sweep will find, outside the clocks, so that
// lazy and eager sweeps are measured alike. The world must be stopped.
func (h *Heap) Survey() {
	var holes, free, largest, splinters int64
	w := h.world
	w.Machine.Unclocked(func() {
		for hole := h.nextHole(w.Arena.Span); !hole.Empty(); hole = h.nextHole(region.Span{Start: hole.End, End: w.Arena.End}) {
			size := int64(hole.Bytes())
			holes, free, largest = holes+1, free+size, max(largest, size)
			if hole.Words() < region.MinChunk {
				splinters += size
			}
		}
	})
	w.Count(Surveys, 1)
	w.Count(FreeBytes, free)
	w.Count(FreeHoles, holes)
	w.Count(LargestHoleBytes, largest)
	w.Count(SplinterBytes, splinters)
}

// Failed counts what is free although an allocation has failed. The world must be stopped.
func (h *Heap) Failed(req mutator.Request) {
	w := h.world
	free := int64(w.Arena.Capacity() - h.Used().Bytes())
	w.Log.Info("no free chunk fits", zap.Int64("wanted_bytes", int64(req.Words.Bytes())), zap.Int64("free_bytes", free))
	w.Count(Failures, 1)
	w.Count(StrandedBytes, free)
}
