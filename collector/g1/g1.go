// Package g1 is Garbage-First (Detlefs et al., ISMM 2004), as HotSpot has it today.
// The heap is equal regions. Each pause evacuates a set of them that is predicted
// to fit the pause goal: all young ones, and after a marking the old ones that give
// back most for their cost. A marking cycle goes:
//
//  1. Concurrent start: a young pause that also greys the roots and records each old
//     region's top at mark start (TAMS). Objects above it count as live.
//  2. Root region scan greys what the survivors refer to.
//  3. Concurrent mark traces the snapshot. Stores log what they overwrite.
//  4. Remark (pause) drains the logs, frees dead regions and picks candidates.
//  5. Concurrent rebuild makes the candidates' remembered sets and scrubs dead objects.
//  6. Cleanup (pause) ranks the candidates. Mixed pauses then take them, best first.
//  7. The marks are cleared concurrently.
//
// An object that cannot be copied stays, and its region becomes old. A full
// compaction is the last resort.
//
// Cards follow JEP 522: two tables, and no fence or queue in the barrier. It departs
// from HotSpot in marking a card only if the value's region needs it, and in letting
// the pause goal override the least young size and the least old regions in a pause.
package g1

import (
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "g1",
	Summary: "regions evacuated within a pause goal, with concurrent snapshot marking",
	Flag:    "UseG1GC",
	Options: slices.Concat(kit.AllocatorOptions(), predict.YoungOptions(), options()),
	Faults: []*mutator.Fault{
		kit.NoCardMark, evacuate.NoPromotionCard, mutator.RawCopy, evacuate.ForwardTwice, kit.NoSATBBarrier, mutator.NoKeepAlive,
		NullStoreUnlogged, RemarkSkipsLogs, StaleSnapshot, FailedRegionLosesCards, NoRootRegionScan,
	},
	New:    Policies{}.newHeap,
	Stress: stress,
	Paths: []string{
		"young", "mixed", "concurrent-start", "remark", "cleanup", "full", "concurrent-scan-root-regions", "concurrent-mark",
		"concurrent-rebuild", "concurrent-clear", "evacuation-failure", "g1-humongous-allocation", "last-ditch-collection",
		"references", eagerlyReclaimed, refinedCards, abandonedCycles, popularObjects, "adopt-eden", mark.Overflows,
	},
}

// The faults of this collector alone.
var (
	NullStoreUnlogged      = &mutator.Fault{Name: "null-store-unlogged", Effect: "a store of nil skips the snapshot barrier"}
	RemarkSkipsLogs        = &mutator.Fault{Name: "remark-skips-logs", Effect: "the remark does not flush the mutators' part-full logs"}
	StaleSnapshot          = &mutator.Fault{Name: "stale-snapshot", Effect: "marking still trusts references into a region that a young pause has freed"}
	FailedRegionLosesCards = &mutator.Fault{Name: "failed-region-loses-cards", Effect: "objects that could not be evacuated get no cards"}
	NoRootRegionScan       = &mutator.Fault{Name: "no-root-region-scan", Effect: "marking does not start from the survivors"}
)

// The causes and counters of this collector alone.
const (
	evacuationPause     mutator.Cause = "g1-evacuation-pause"
	humongousAllocation mutator.Cause = "g1-humongous-allocation"
	compactionPause     mutator.Cause = "g1-compaction-pause"
	markingCycle        mutator.Cause = "g1-concurrent-cycle"

	eagerlyReclaimed = "eagerly-reclaimed-objects"
	refinedCards     = "refined-cards"
	abandonedCycles  = "abandoned-cycles"
)

type heap struct {
	// What the barrier reads. Only pauses change it, and a mutator that takes a free region.
	grid    region.Grid
	flags   []evacuate.Flag
	marking bool
	marker  *mark.Marker // Its limits are the regions' TAMS.

	world               *mutator.World
	regions             regions
	eden, survivor, old *filler
	offsets             remset.Offsets
	cards               atomic.Pointer[cardTables]
	snapshotLog         *remset.Queue
	barriers            []*barrier

	parallel, concurrent *sched.Gang
	allocator            *kit.Allocator
	evacuator            *evacuate.Evacuator
	compactor            *compact.Compactor
	cycles               *kit.Cycles
	refiner              *refiner
	policy               *policy
	explicitConcurrent   bool
	eagerLimit           int
	parts                parts
	popular              *filler
	popularCards         int
	remsetPeak           region.Bytes

	rootRegions []region.Span         // What is left to scan of the survivors.
	toRebuild   []region.Span         // What is left to rebuild from.
	scrubbing   bool                  // Unmarked objects below TAMS are dead, and their fields stale.
	tracking    []*heapRegion         // Regions whose remembered sets are being rebuilt.
	candidates  []*heapRegion         // For mixed pauses, best first.
	recorders   []recorder            // For each concurrent worker.
	isLive      func(region.Ref) bool // marker.Live, bound once.
	pieces      []region.Span         // Scratch.
}

// leastRegions is the fewest that a default region size leaves in a small heap.
const leastRegions = 16

func regionSize(w *mutator.World) (region.Bytes, error) {
	capacity := w.Arena.Capacity()
	floor := func(n region.Bytes) region.Bytes { return 1 << (bits.Len64(uint64(n)) - 1) }
	usual := min(max(2*floor(capacity/2048-1), region.MiB), 32*region.MiB, floor(capacity/leastRegions))
	size := heapRegionSize.Or(w.Options, usual)
	if size != floor(size) || size > capacity/4 {
		return 0, fmt.Errorf("G1HeapRegionSize cannot be %v: it takes a power of two, up to %v in this heap", size, floor(capacity/4))
	}
	return size, nil
}

func (own Policies) newHeap(w *mutator.World) (mutator.Collector, error) {
	size, err := regionSize(w)
	if err != nil {
		return nil, err
	}
	s, arena, count := w.Options, w.Arena, int(w.Arena.Capacity()/size)
	h := &heap{
		world: w, grid: region.NewGrid(size.Words()), flags: region.NewTable[evacuate.Flag](arena, count),
		offsets: remset.NewOffsets(arena), snapshotLog: remset.NewQueue(w.Machine, satbBufferSize.In(s)),
		parallel: kit.ParallelGang(w), allocator: kit.NewAllocator(w),
		explicitConcurrent: kit.ExplicitGCInvokesConcurrent.In(s), eagerLimit: eagerReclaimLimit.In(s),
		parts: newParts(s), popularCards: popularCards.In(s),
	}
	if h.policy, err = newPolicy(s, count, size, own); err != nil {
		return nil, err
	}
	h.concurrent = kit.ConcurrentGang(w, (h.parallel.Size()+2)/4)
	h.recorders = make([]recorder, h.concurrent.Size())
	h.cards.Store(&cardTables{remset.NewCardTable(arena), remset.NewCardTable(arena)})
	marks := region.NewBitmap(arena)
	h.marker = mark.New(w, marks, mark.Scope{Grid: h.grid, Limits: make([]region.Ref, count)}, h.parallel, h.concurrent.Size())
	h.isLive = h.marker.Live
	h.compactor = compact.New(w, h.parallel, marks, h.offsets)
	h.initRegions(count)

	buffer := func(size int) region.Words { return min(region.Words(size), h.humongousWords()) }
	h.evacuator = evacuate.New(w, h.parallel, evacuate.Config{
		Grid: h.grid, Flags: h.flags, Cards: h.cards.Load().primary, Offsets: h.offsets, ByRegion: true,
		Survivor: &evacuate.Buffers{Memory: arena.Memory, Source: h.survivor, Size: buffer(evacuate.YoungPLABSize.In(s))},
		Old:      &evacuate.Buffers{Memory: arena.Memory, Source: h.old, Size: buffer(evacuate.OldPLABSize.In(s)), Offsets: h.offsets},
	})
	h.cycles = kit.NewCycles(w, "marking thread", sched.Forever, func() {}, h.cycle)
	h.refiner = newRefiner(h)
	h.resizeEden()
	w.UseBuffers(h.edenWords(), h.humongousWords())
	w.Check.Require(rememberedInvariant, h.remembered)
	return h, nil
}

// Allocate implements mutator.Collector.
func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	cause := evacuationPause
	try := func() region.Ref { return h.allocateInEden(m, req) }
	if req.Words > h.humongousWords() {
		if req.Words > h.world.Arena.Words() {
			return region.Nil
		}
		cause, try = humongousAllocation, func() region.Ref { return h.allocateHumongous(req) }
		if h.needsMarking(h.grid.Count(req.Words)) {
			m.Pause(func() { h.evacuate(cause, true) })
		}
	}
	return h.allocator.Allocate(m, try,
		func() { h.evacuate(cause, false) },
		func() { h.full(compactionPause) },
		func() { h.full(mutator.LastDitch) })
}

// Collect implements mutator.Collector.
func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	if cause != mutator.LastDitch && (cause != mutator.SystemGC || h.explicitConcurrent) {
		h.cycles.Complete(m, cause, func() { h.evacuate(cause, true) })
		return
	}
	m.MustPause(func() { h.full(cause) })
}

// Spaces implements mutator.Collector. Old holds the humongous objects, and all that is not young.
func (h *heap) Spaces() []mutator.Space {
	var used [kinds]region.Bytes
	for i := range h.regions.all {
		r := &h.regions.all[i]
		used[r.kind()] += r.Used().Bytes()
	}
	size := h.grid.Words().Bytes()
	edens, survivors := region.Bytes(max(h.eden.limit, len(h.eden.taken)))*size, region.Bytes(len(h.survivor.taken))*size
	return []mutator.Space{
		{Name: "eden", Used: used[eden], Capacity: edens},
		{Name: "survivor", Used: used[survivor], Capacity: survivors},
		{Name: "old", Used: used[old] + used[humongous], Capacity: region.Bytes(len(h.regions.all))*size - edens - survivors},
	}
}

// MetadataBytes implements mutator.Accountant.
func (h *heap) MetadataBytes() (total region.Bytes) {
	for i := range h.regions.all {
		total += h.regions.all[i].remset.Footprint()
	}
	return total
}
