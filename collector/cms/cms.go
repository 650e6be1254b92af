// Package cms is HotSpot's Concurrent Mark Sweep (Printezis and Detlefs, ISMM 2000):
// a parallel copying young generation over a free-list old one, which is collected
// mostly beside the mutators.
//
//  1. Initial mark (pause) greys the old objects that the roots or young objects refer to.
//  2. Concurrent mark traces from them. Stores dirty their cards meanwhile.
//  3. Preclean scans the marked objects on dirty cards again, to spare the remark.
//  4. Abortable preclean goes on with that until eden is half full, so that the
//     remark falls between two young collections.
//  5. Remark (pause) rescans the roots, young and the cards, and finishes marking.
//  6. Concurrent sweep returns unmarked objects to the free lists.
//  7. Concurrent reset clears the marks.
//
// If old fills first, the cycle is abandoned for a compaction of the whole heap:
// a concurrent mode failure.
//
// It departs from HotSpot in tracing from stacks where HotSpot walks the bitmap, in
// always merging free neighbours, and in dirtying cards for old values only during a cycle.
package cms

import (
	"slices"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "cms",
	Summary: "parallel young generation over a mostly concurrent mark-sweep old one",
	Flag:    "UseConcMarkSweepGC",
	Options: slices.Concat(generation.Options(), options()),
	Faults: []*mutator.Fault{
		kit.NoCardMark, evacuate.NoPromotionCard, mutator.RawCopy, evacuate.ForwardTwice, generation.CardBeforeStore,
		NoModUnion, RemarkSkipsRoots, CleanAfterScan, sweep.LateHeader, sweep.AllocateWhite,
	},
	New:    newHeap,
	Stress: stress,
	Paths: []string{
		"young", "full", "initial-mark", "concurrent-mark", "concurrent-preclean", "concurrent-abortable-preclean", "remark",
		"concurrent-sweep", "concurrent-reset", "promotion-failed", "concurrent-mode-failure", "concurrent-mode-interrupted",
		"last-ditch-collection", "references", mark.Overflows,
	},
}

// The faults of the cycle.
var (
	NoModUnion       = &mutator.Fault{Name: "no-mod-union", Effect: "a young collection cleans cards that the marker has not seen"}
	RemarkSkipsRoots = &mutator.Fault{Name: "remark-skips-roots", Effect: "the remark does not look at the roots again"}
	CleanAfterScan   = &mutator.Fault{Name: "clean-after-scan", Effect: "precleaning scans a card and then cleans it"}
)

// youngPerWorker is the default limit of the young generation for each worker: 64 MiB scaled for 64-bit words.
const youngPerWorker = 64 * region.MiB * 13 / 10

type heap struct {
	*generation.Heap
	world                *mutator.World
	old                  *sweep.Space
	marker               *mark.Marker
	modUnion             remset.CardBits
	parallel, concurrent *sched.Gang
	cycles               *kit.Cycles
	trigger              trigger
	precleaning          precleanPolicy
	scavengeBeforeRemark bool
	explicitConcurrent   bool
	scanners             []remset.Scanner[uint8] // For each worker.
	marked               func(region.Ref) bool   // Marks.Get, bound once.

	state    state
	cause    mutator.Cause // Of the cycle.
	sampling bool          // Eden has been nearly empty since precleaning began.
}

// state changes in pauses, or on the cycle's thread between them.
type state int

const (
	idle state = iota
	marking
	sweeping
)

func newHeap(w *mutator.World) (mutator.Collector, error) {
	s := w.Options
	h := &heap{
		world: w, parallel: kit.ParallelGang(w), modUnion: remset.NewModUnion(w.Arena),
		trigger: newTrigger(s), precleaning: newPrecleanPolicy(s),
		scavengeBeforeRemark: scavengeBeforeRemark.In(s), explicitConcurrent: kit.ExplicitGCInvokesConcurrent.In(s),
	}
	workers := h.parallel.Size()
	layout, err := generation.NewLayout(w, youngPerWorker*region.Bytes(workers))
	if err != nil {
		return nil, err
	}
	tenuring := 6
	if predict.SurvivorRatio.Given(s) {
		tenuring = 15
	}
	offsets, marks := remset.NewOffsets(w.Arena), region.NewBitmap(w.Arena)
	h.old = sweep.NewSpace(w, layout.Old, offsets, marks, workers, region.Words(evacuate.OldPLABSize.In(s)))
	h.old.Promoted = h.promoted
	young := h.parallel
	if !generation.UseParNew.Or(s, true) {
		young = kit.Alone(w)
	}
	h.Heap = generation.New(w, generation.Config{
		Layout: layout, Old: h.old, Offsets: offsets, Marks: marks, YoungGang: young, FullGang: kit.Alone(w),
		SurvivorPLAB: region.Words(evacuate.YoungPLABSize.Or(s, 1024)), LeastOld: region.MinChunk,
		MaxTenuring: predict.MaxTenuringThreshold.Or(s, tenuring), PromotionWeight: 50,
		BeforeYoung: h.saveDirtyCards, AfterYoung: h.afterYoung, BeforeFull: h.abandonCycle,
	})
	h.concurrent = kit.ConcurrentGang(w, (workers+3)/4)
	h.marker = mark.New(w, marks, mark.Below(layout.Old.End), h.parallel, h.concurrent.Size())
	h.marker.Shared = true
	h.marked = marks.Get
	old := slices.Repeat([]uint8{1}, int(layout.Grid.Index(layout.Old.End)))
	h.scanners = slices.Repeat([]remset.Scanner[uint8]{{Memory: w.Arena.Memory, Offsets: offsets, Grid: layout.Grid, Wanted: old, Sieve: region.NewSieve(w.Arena, layout.Old)}}, workers)
	h.cycles = kit.NewCycles(w, "cms thread", milliseconds(waitDuration.In(s)), h.considerCycle, h.cycle)
	w.Check.Require(updatesInvariant, h.covered)
	return h, nil
}

// Collect implements mutator.Collector.
func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	if cause == mutator.LastDitch || cause == mutator.SystemGC && !h.explicitConcurrent {
		h.Heap.Collect(m, cause)
		return
	}
	h.cycles.Complete(m, cause, func() {
		h.Minor(cause)
		h.begin(cause, "the program asked for one")
	})
}

func (h *heap) afterYoung() {
	h.trigger.youngCollected(h.world.Machine.Now(), h.old.Free())
	h.sampling = true
	h.cycles.Poke()
}
