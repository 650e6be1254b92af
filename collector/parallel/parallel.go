// Package parallel is HotSpot's throughput collector: Parallel Scavenge (Flood et al.,
// JVM 2001) over Parallel Old. All workers collect together, with the world stopped.
//
//  1. When eden is full, a scavenge copies the live young objects. An object of
//     half of eden or more goes straight to old instead of causing one.
//  2. Adaptive sizing then moves the tenuring threshold and resizes the young spaces.
//  3. When old may not have room for a scavenge, a full collection marks the heap instead.
//  4. Its summary chooses the dense prefix, the part of old that is not worth
//     moving, and a destination for all the rest.
//  5. Workers update references and move objects, each to a place that has been vacated.
//
// Policies are those of JDK 17, except that, as in JDK 25, a full collection waits until eden
// is full again. It departs from HotSpot in that the generations never change size,
// and in sharing out the sources of a compaction, not its destinations.
package parallel

import (
	"slices"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "parallel",
	Summary: "parallel copying young generation with adaptive sizing, over a parallel compacting old one",
	Flag:    "UseParallelGC",
	Options: slices.Concat(generation.PolicyOptions(), compact.AllowanceOptions(), options()),
	Faults: []*mutator.Fault{
		kit.NoCardMark, evacuate.NoPromotionCard, mutator.RawCopy, evacuate.ForwardTwice, compact.StaleRoots, compact.MoveTooSoon,
	},
	New:    newHeap,
	Stress: stress,
	Paths: []string{
		"young", "full", string(ergonomics), "promotion-failed", "last-ditch-collection", "references",
		compact.DeadWood, generation.SurvivorOverflows, resizes, mark.Overflows,
	},
}

const (
	// ergonomics is the cause of a full collection that the policy chose over a scavenge.
	ergonomics mutator.Cause = "ergonomics"
	// resizes counts the collections that changed the size of a young space.
	resizes = "young-resize"
	// spaceAlignment is the unit of the spaces' sizes.
	spaceAlignment = 512 * region.KiB
)

type heap struct {
	*generation.Heap
	world         *mutator.World
	sizing        *sizing // Nil if sizes are fixed.
	prefix        *prefix // Nil under Serial Old.
	scavengeFirst bool
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	s, workers := w.Options, kit.ParallelGang(w)
	h := &heap{world: w, scavengeFirst: scavengeBeforeFull.In(s)}
	layout, err := generation.Divide(w, region.MaxHeap, spaceAlignment, survivorParts(s, initialSurvivorRatio))
	if err != nil {
		return nil, err
	}
	offsets := remset.NewOffsets(w.Arena)
	old := generation.NewTenured(w, layout.Old, offsets, region.Words(evacuate.OldPLABSize.In(s)))
	config := generation.Config{
		Layout: layout, Old: old, Offsets: offsets, Marks: region.NewBitmap(w.Arena), YoungGang: workers, FullGang: workers,
		SurvivorPLAB: region.Words(evacuate.YoungPLABSize.In(s)), MaxTenuring: predict.MaxTenuringThreshold.In(s),
		PromotionWeight: sizeWeight.In(s), Policy: h,
	}
	if useAdaptiveSize.In(s) {
		if h.sizing, err = newSizing(s, layout); err != nil {
			return nil, err
		}
		config.MaxTenuring = h.sizing.threshold
	}
	if UseParallelOld.In(s) {
		h.prefix = newPrefix(s, layout.Old.Words())
	} else {
		config.FullGang, old.Allowance = kit.Alone(w), compact.NewAllowance(s, layout.Old.Words())
	}
	h.Heap = generation.New(w, config)
	return h, nil
}

// Allocate implements mutator.Collector.
func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	compacted := false
	try := func() region.Ref {
		r := m.AllocateFrom(h.Eden, req)
		if r == region.Nil && (compacted || req.Words >= h.Eden.Words()/2) {
			r = h.Old.Allocate(req)
		}
		return r
	}
	return h.Allocator.Allocate(m, try,
		func() { compacted = h.minor() },
		func() {
			if !compacted {
				h.full(mutator.AllocationFailure)
			}
			compacted = true
		},
		func() { h.full(mutator.LastDitch) })
}

// minor scavenges if it is safe, and reports whether a full collection was needed.
func (h *heap) minor() bool {
	switch {
	case !h.Guaranteed():
		h.world.Log.Info("full collection in place of a scavenge: the promotion guarantee does not hold",
			zap.Int64("old_free_bytes", int64(h.Old.Free().Bytes())), zap.Float64("padded_promotion_bytes", 8*h.Promotion.Padded()))
		h.full(ergonomics)
	case !h.Scavenge(mutator.AllocationFailure):
		h.full(mutator.PromotionFailed)
	default:
		return false
	}
	return true
}

func (h *heap) full(cause mutator.Cause) {
	start := h.world.Machine.Now()
	h.Full(cause)
	if h.sizing != nil && cause != mutator.SystemGC {
		h.sizing.major.add(start, h.world.Machine.Now())
		if h.Eden.Used().Empty() && h.To.Used().Empty() {
			h.resize()
		}
	}
}

// resize moves the young spaces towards the sizes that the policy wants. Eden and the to-space must be empty.
func (h *heap) resize() {
	now := spaces{h.Eden.Span, h.From.Span, h.To.Span}
	if next := h.sizing.place(now, h.From.Top()); next != now {
		h.Eden.Reset(next.eden)
		h.To.Reset(next.to)
		h.From.Span = next.from
		h.world.Count(resizes, 1)
	}
}

// Collect implements mutator.Collector.
func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	m.MustPause(func() {
		if h.scavengeFirst && h.Guaranteed() {
			h.Scavenge(cause)
		}
		h.full(cause)
	})
}

// Scavenged implements generation.Policy.
func (h *heap) Scavenged(c *mutator.Collection, result *evacuate.Result, overflowed bool) int {
	p := h.sizing
	if p == nil {
		return h.MaxTenuring
	}
	if c.Cause == mutator.SystemGC {
		return p.threshold
	}
	tenuring, eden := p.adapt(scavenge{
		start: c.Start, end: h.world.Machine.Now(), overflowed: overflowed,
		survived: h.From.Used().Words(), promoted: result.Promoted, oldFree: h.Old.Free(),
	})
	h.resize()
	h.world.Log.Info("young generation adapted", zap.Int("gc_id", c.GC),
		zap.Int("threshold", p.threshold), zap.String("threshold_reason", tenuring),
		zap.Int64("eden_bytes", int64(h.Eden.Bytes())), zap.String("eden_reason", eden), zap.Int64("survivor_bytes", int64(h.To.Bytes())),
		zap.Float64("minor_cost", p.minor.cost.Mean()), zap.Float64("major_cost", p.major.cost.Mean()))
	return p.threshold
}

// DeadWood implements generation.Policy.
func (h *heap) DeadWood(c *mutator.Collection, marks region.Bitmap, used region.Span) region.Words {
	if h.prefix == nil {
		return h.Old.DeadWood()
	}
	if reason := h.prefix.maximal(c.Cause); reason != "" {
		h.world.Log.Info("maximal compaction: "+reason, zap.Int("gc_id", c.GC))
		return 0
	}
	size, dead := h.prefix.choose(h.prefix.summarise(marks, used))
	h.world.Log.Info("dense prefix chosen", zap.Int("gc_id", c.GC),
		zap.Int64("prefix_bytes", int64(size.Bytes())), zap.Int64("dead_bytes", int64(dead.Bytes())))
	return dead
}
