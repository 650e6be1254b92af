// Package generation is HotSpot's two-generation heap: eden and two survivor spaces
// that are collected by copying, over an old space of the collector's choice, with
// a card table between them and a sliding compaction of everything as the last resort.
package generation

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

var (
	pretenureSize    = option.Size("PretenureSizeThreshold", 0, 0, region.MaxHeap, "Objects of this size that miss their buffer go straight to old; 0 is off")
	promotedPadding  = option.Int("PromotedPadding", 3, 0, 100, "Deviations added to the average promotion in the promotion guarantee")
	adaptiveTenuring = option.Bool("AdaptiveTenuring", true, "Lower the tenuring threshold when survivors pass their target; if not, it stays at MaxTenuringThreshold")
)

// Options returns the options of a Heap that has no Policy.
func Options() option.List {
	return append(PolicyOptions(), predict.TargetSurvivorRatio.Info, adaptiveTenuring.Info, pretenureSize.Info)
}

// PolicyOptions returns the options of a Heap that has one.
func PolicyOptions() option.List {
	return append(kit.AllocatorOptions(), predict.NewSize.Info, predict.MaxNewSize.Info, NewRatio.Info,
		predict.SurvivorRatio.Info, predict.MaxTenuringThreshold.Info, promotedPadding.Info, mark.StackSize.Info)
}

// UseParNew chooses the young collector of Serial Old or CMS.
var UseParNew = option.Bool("UseParNewGC", false, "Collect the young generation with all workers (ParNew), not with one (DefNew)").
	Derived("false for serial, true for cms")

// The counters of a Heap.
const (
	PromotedBytes     = "promoted-bytes"        // By young collections.
	TenuredGarbage    = "tenured-garbage-bytes" // That full collections freed in old.
	SurvivorOverflows = "survivor-overflow"     // Young collections that promoted for lack of survivor space.
)

// Old is an old generation.
type Old interface {
	evacuate.Destination
	// Allocate places an object directly, as a Collector's does, or returns Nil.
	Allocate(req mutator.Request) region.Ref
	// Walkable returns the part that holds blocks.
	Walkable() region.Span
	Free() region.Words
	// DeadWood returns how much dead space the next compaction may leave.
	DeadWood() region.Words
	// Compacted says that the space is full up to top, and free from there.
	Compacted(top region.Ref)
}

// Policy replaces the rules that Serial and CMS share: tenuring by the survivors' ages,
// pretenuring, and the old space's fixed allowance of dead wood.
type Policy interface {
	// Scavenged ends each young collection that succeeds, and returns the next tenuring
	// threshold. Eden and the to-space are empty, and it may move them within the young generation.
	Scavenged(c *mutator.Collection, result *evacuate.Result, overflowed bool) int
	// DeadWood returns how much of used, the old objects, a compaction may leave dead.
	DeadWood(c *mutator.Collection, marks region.Bitmap, used region.Span) region.Words
}

// Config says how a collector wants its Heap.
type Config struct {
	Layout
	Old          Old
	Offsets      remset.Offsets
	Marks        region.Bitmap
	YoungGang    *sched.Gang
	FullGang     *sched.Gang
	SurvivorPLAB region.Words
	LeastOld     region.Words // The size to which promoted objects are padded.
	MaxTenuring  int          // Also the first threshold.
	Policy       Policy       // Usually nil.
	// PromotionWeight is the weight in percent of the latest promotion in its average.
	PromotionWeight int
	// RememberObjects replaces the card table with a set of objects. Old must be Tenured.
	RememberObjects bool
	// The hooks, which may be nil, run within the collection.
	BeforeYoung, AfterYoung func()
	BeforeFull              func(*mutator.Collection)
}

// Heap is a mutator.Collector, whose methods a collector may replace.
type Heap struct {
	Config
	Eden, From, To *Space
	Cards          remset.CardTable // Nil under RememberObjects.
	// Promotion averages the words that young collections promote.
	Promotion predict.Padded
	Allocator *kit.Allocator

	world       *mutator.World
	evacuator   *evacuate.Evacuator
	compactor   *compact.Compactor
	toSpace     toSpace
	remembered  rememberedSet
	watched     region.Span
	threshold   int
	pretenure   region.Words
	youngFailed bool // Young collections cannot be trusted until after a full one.
}

// New returns an empty heap.
func New(w *mutator.World, config Config) *Heap {
	s := w.Options
	h := &Heap{
		Config: config, world: w,
		Eden: newSpace(config.Eden), From: newSpace(config.Survivors[0]), To: newSpace(config.Survivors[1]),
		Promotion: predict.Padded{Weight: config.PromotionWeight, Padding: float64(promotedPadding.In(s)), SkipZeros: true},
		Allocator: kit.NewAllocator(w),
		compactor: compact.New(w, config.FullGang, config.Marks, config.Offsets),
		threshold: config.MaxTenuring,
		watched:   config.Young(),
	}
	if h.Policy == nil {
		h.Policy, h.pretenure = newAgeing(h), pretenureSize.In(s).Words()
	}
	if h.RememberObjects {
		h.remembered = newObjectSet(h)
	} else {
		h.remembered = newCardSet(h)
	}
	h.evacuator = evacuate.New(w, config.YoungGang, evacuate.Config{
		Grid: h.Grid, Flags: make([]evacuate.Flag, h.Grid.Index(h.Young().End)),
		Cards: h.Cards, Offsets: h.Offsets, Old: h.Old, LeastOld: h.LeastOld,
		Survivor: &evacuate.Buffers{Memory: w.Arena.Memory, Source: &h.toSpace, Size: config.SurvivorPLAB},
	})
	w.UseBuffers(h.Eden.Words(), h.Eden.Words())
	return h
}

// Allocate implements mutator.Collector.
func (h *Heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	forOld := req.Words > h.Eden.Words() || h.pretenure > 0 && req.Words >= h.pretenure
	try := func() (r region.Ref) {
		if !forOld {
			r = m.AllocateFrom(h.Eden, req)
		}
		if r == region.Nil && (forOld || h.youngFailed || h.world.Stopped()) {
			r = h.Old.Allocate(req)
		}
		if r == region.Nil && forOld && h.world.Stopped() {
			r = m.AllocateFrom(h.Eden, req)
		}
		return r
	}
	return h.Allocator.Allocate(m, try,
		func() {
			if forOld {
				h.Full(mutator.AllocationFailure)
			} else {
				h.Minor(mutator.AllocationFailure)
			}
		},
		func() { h.Full(mutator.LastDitch) })
}

// Collect implements mutator.Collector.
func (h *Heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	m.MustPause(func() { h.Full(cause) })
}

// MetadataBytes implements mutator.Accountant.
func (h *Heap) MetadataBytes() region.Bytes { return h.remembered.bytes() }

// Spaces implements mutator.Collector.
func (h *Heap) Spaces() []mutator.Space {
	old := h.Layout.Old.Bytes()
	return []mutator.Space{
		{Name: "eden", Used: h.Eden.Used().Bytes(), Capacity: h.Eden.Bytes()},
		{Name: "survivor", Used: h.From.Used().Bytes() + h.To.Used().Bytes(), Capacity: h.From.Bytes()},
		{Name: "old", Used: old - h.Old.Free().Bytes(), Capacity: old},
	}
}
