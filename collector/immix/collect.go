package immix

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// full collects the whole heap, for an object of need words or for none.
func (h *heap) full(cause mutator.Cause, need region.Words) {
	w := h.world
	w.Collection(mutator.Full, cause, func(*mutator.Collection) {
		h.logged.Drain(func(region.Ref) {})
		h.tracer.condemn(h.candidates(cause))
		h.snapshot()
		h.tracer.beginFull()
		h.tracer.trace(cause == mutator.LastDitch)
		h.sweep()
		h.space.headroom = h.leastHeadroom
		if h.slide && need > 0 && !h.space.fits(need) {
			h.slideFor(need)
		}
		if h.growHeadroom && cause == mutator.AllocationFailure {
			h.raiseHeadroom(need)
		}
		h.freeAfterFull = h.freeAfterLast
	})
}

// young collects the objects that are new since the last collection.
func (h *heap) young() {
	w := h.world
	w.Collection(mutator.Young, mutator.AllocationFailure, func(*mutator.Collection) {
		h.tracer.beginYoung(h.copyYoung)
		w.Phase("scan-log", func() (work mutator.Work) {
			h.logged.Drain(func(old region.Ref) {
				h.tracer.rescan(old)
				work.Objects++
			})
			w.Machine.Work(sched.Remember, int(work.Objects))
			return work
		})
		h.tracer.trace(false)
		h.sweep()
	})
}

func (h *heap) sweep() {
	for _, a := range *h.allocators.Load() {
		h.world.Count(SkippedBytes, int64(a.skipped.Bytes()))
		h.world.Count(OverflowBytes, int64(a.overflowed.Bytes()))
		a.reset()
	}
	if h.sticky && h.world.Fault != NoObjectLog {
		for _, m := range h.world.All() {
			m.AllowPlainStores(region.Span{}) // Its hole may hold old objects now.
		}
	}
	h.world.Phase("sweep", func() mutator.Work { return h.space.sweep(h.tracer.marked) })
	h.freeAfterLast = h.space.free()
}

// collectSome is the first answer to a failed allocation.
func (h *heap) collectSome(need region.Words) {
	if h.sticky {
		if !needsFull(h.freeAfterLast, h.freeAfterFull) {
			h.young()
			return
		}
		h.world.Log.Info("old objects call for a full collection",
			zap.Int64("free_bytes", int64(h.freeAfterLast.Bytes())), zap.Int64("free_after_full_bytes", int64(h.freeAfterFull.Bytes())))
	}
	h.full(mutator.AllocationFailure, need)
}

// collectAfterYoung is the second.
func (h *heap) collectAfterYoung(need region.Words) {
	if done := h.world.Timeline().Collections; done[len(done)-1].Kind == mutator.Young {
		h.full(mutator.AllocationFailure, need)
	}
}

// lastDitchRounds bounds the pause before out of memory.
const lastDitchRounds = 8

// lastDitch clears soft references, and defragments for as long as that frees
// more. Each round can copy into all that the one before has freed.
func (h *heap) lastDitch(need region.Words) {
	for range lastDitchRounds {
		before := h.space.free()
		if h.full(mutator.LastDitch, need); !h.defrag || h.space.free() <= before {
			return
		}
	}
}
