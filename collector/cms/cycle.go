package cms

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// The causes that only this collector has.
const (
	occupancy   mutator.Cause = "cms-initial-mark"
	finalRemark mutator.Cause = "cms-final-remark"
	interrupted mutator.Cause = "concurrent-mode-interrupted"
)

func (h *heap) considerCycle() {
	if reason := h.trigger.reason(oldState{
		free: h.old.Free(), capacity: h.old.Words(), guaranteed: h.Guaranteed(),
		promotion: min(h.Promotion.Padded(), float64(h.Eden.Words()+h.From.Words())),
	}); reason != "" {
		h.begin(occupancy, reason)
	}
}

func (h *heap) begin(cause mutator.Cause, reason string) {
	h.world.Log.Info("cycle starts: "+reason, zap.Int64("old_free_bytes", int64(h.old.Free().Bytes())))
	h.cause = cause
	h.cycles.Begin()
}

// cycle stops at the first phase that finds it has been abandoned.
func (h *heap) cycle() {
	start := h.world.Machine.Now()
	if h.initialMark() && h.concurrentMark() && h.preclean() && h.abortablePreclean() && h.remark() && h.sweep() && h.reset() {
		h.trigger.cycleEnded(h.world.Machine.Now() - start)
	}
}

func (h *heap) initialMark() bool {
	return h.cycles.Pause(func() {
		h.world.Collection(mutator.InitialMark, h.cause, func(*mutator.Collection) {
			h.world.Phase("scan-roots", h.marker.GreyRoots)
			h.world.Phase("scan-young", h.greyFromYoung)
			h.state = marking
			h.old.AllocateBlack()
			h.Watch(h.world.Arena.Span)
		})
	})
}

// greyFromYoung treats every young object as a root, since nothing remembers references from young to old.
func (h *heap) greyFromYoung() (total mutator.Work) {
	pieces := append(h.Eden.Pieces(), h.From.Used(), h.To.Used())
	work := make([]mutator.Work, len(pieces))
	h.parallel.Each(len(pieces), func(worker, i int) { h.marker.Worker(worker).GreyFrom(pieces[i], &work[i]) })
	return mutator.Total(work)
}

func (h *heap) concurrentMark() bool {
	return h.cycles.Phase("concurrent-mark", func(work *mutator.Work) bool {
		return h.marker.Step(h.cycles.Background, h.concurrent, work)
	})
}

func (h *heap) remark() bool {
	return h.cycles.Pause(func() {
		if h.scavengeBeforeRemark {
			if h.Minor(finalRemark); h.state != marking {
				return
			}
		}
		h.world.Collection(mutator.Remark, finalRemark, func(*mutator.Collection) {
			if h.world.Fault != RemarkSkipsRoots {
				h.world.Phase("scan-roots", h.marker.GreyRoots)
			}
			h.world.Phase("scan-young", h.greyFromYoung)
			h.world.Phase("rescan-cards", h.rescanAllCards)
			h.marker.Conclude(false)
			h.state = sweeping
			h.old.BeginSweep()
			h.Watch(h.Young())
		})
	})
}

func (h *heap) sweep() bool { return h.cycles.Phase("concurrent-sweep", h.old.Sweep) }

func (h *heap) reset() bool {
	if !h.marker.ClearConcurrently(h.cycles.Background, "concurrent-reset", h.old.Span) {
		return false
	}
	h.state = idle
	return true
}

// abandonCycle clears the way for a full collection, which shares the bitmap.
func (h *heap) abandonCycle(c *mutator.Collection) {
	h.cycles.Abandon()
	h.trigger.compacted()
	if h.state == idle {
		return
	}
	h.world.Log.Info("cycle abandoned for a full collection", zap.String("cause", string(c.Cause)),
		zap.Int64("old_free_bytes", int64(h.old.Free().Bytes())), zap.Int64("largest_chunk_bytes", int64(h.old.Largest().Bytes())))
	if c.Cause == mutator.SystemGC {
		c.Cause = interrupted
	} else {
		c.Cause = mutator.ConcurrentModeFailure
	}
	h.state = idle
	h.marker.Abandon()
	h.marker.Clear(h.old.Span)
	clear(h.modUnion)
	h.Watch(h.Young())
}

// promoted has the fields of objects scanned that enter old, black, while marking runs.
func (h *heap) promoted(objects region.Span) {
	if h.state == marking {
		h.modUnion.AddSpan(objects)
	}
}
