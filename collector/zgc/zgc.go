// Package zgc is the Z collector (JEPs 333 and 439; Yang and Wrigstad, TOPLAS 2022).
// It marks and compacts while mutators run. A slot carries a colour, and a load that
// finds a bad one finds the object's present place and heals the slot. A cycle goes:
//
//  1. Mark start (pause) greys the roots. Pages that are taken later count as live.
//  2. Concurrent mark traces, and remaps the slots that the last cycle left stale.
//  3. Mark end (pause) finishes a little marking, or else goes back to 2. It deals
//     with references, and drops the forwarding tables that no slot needs any more.
//  4. Concurrent selection frees dead pages, and gives sparse ones forwarding tables.
//  5. Relocate start (pause) changes the good colour, and relocates what roots refer to.
//  6. Concurrent relocation empties those pages. A mutator copies what it meets first.
//     With no room for a copy, the page is compacted in place.
//
// With one generation the load barrier also marks, and stores have no barrier. With
// two, the store barrier logs what it overwrites and remembers old slots that refer
// to young objects; a minor cycle then marks and relocates young pages alone.
//
// It departs from HotSpot in running one cycle at a time, so that three colours are
// enough; in dealing with roots and references in the pauses; and in having no medium pages.
package zgc

import (
	"slices"
	"sync/atomic"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "zgc",
	Summary: "concurrent marking and compaction, with coloured references and a load barrier",
	Flag:    "UseZGC",
	Options: slices.Concat(mutator.BufferOptions(), options()),
	Faults: []*mutator.Fault{
		mutator.RawCopy, mutator.NoKeepAlive, kit.NoSATBBarrier,
		NoHealingCAS, ForwardingDroppedEarly, CopyDuringCompaction, NoRememberedSlot,
	},
	FaultModes: map[*mutator.Fault]option.Mode{kit.NoSATBBarrier: generational.Is(true), NoRememberedSlot: generational.Is(true)},
	New:        newHeap,
	Stress:     stress,
	Paths: []string{
		string(markStart), string(markEnd), string(relocateStart), "concurrent-mark-remembered", "concurrent-mark",
		"concurrent-select-relocation-set", "concurrent-relocate", "concurrent-promote", "references",
		string(warmup), string(allocationRate), string(allocationStall), string(mutator.LastDitch),
		minorCycles, majorCycles, healedSlots, mutatorCopies, compactedInPlace, mark.Overflows,
	},
}

// The faults of this collector alone.
var (
	NoHealingCAS           = &mutator.Fault{Name: "no-healing-cas", Effect: "a slot is healed by a plain store, which can undo another thread's"}
	ForwardingDroppedEarly = &mutator.Fault{Name: "forwarding-dropped-early", Effect: "forwarding tables go when the next marking starts, not when it ends"}
	CopyDuringCompaction   = &mutator.Fault{Name: "copy-during-compaction", Effect: "a thread starts to copy from a page that another is compacting in place"}
	NoRememberedSlot       = &mutator.Fault{Name: "no-remembered-slot", Effect: "the store barrier does not remember an old slot that refers to a young object"}
)

// The kinds of pause.
const (
	markStart     mutator.Kind = "mark-start"
	markEnd       mutator.Kind = "mark-end"
	relocateStart mutator.Kind = "relocate-start"
)

// The counters.
const (
	minorCycles      = "minor-cycles"
	majorCycles      = "major-cycles"
	healedSlots      = "load-barrier-slow-paths"
	mutatorCopies    = "objects-relocated-by-mutators"
	compactedInPlace = "pages-compacted-in-place"
)

type heap struct {
	// What barriers read. Only pauses change it, but for the age of a page that nobody refers to.
	mem        region.Memory
	grid       region.Grid
	ages       []age
	colours    colours
	marking    bool
	marker     *mark.Marker
	remembered rememberedSet
	plan       plan // Of the cycle in progress.

	world        *mutator.World
	generational bool
	tenuring     age // The age at which a page's survivors become old.
	alwaysSlide  bool
	pages        pages
	fillers      [old + 1]filler // The page that is being filled, for each age.
	log          *remset.Queue
	barriers     atomic.Pointer[[]*barrier] // By mutator.

	workers  *sched.Gang
	cycles   *kit.Cycles
	policy   *policy
	demands  demands
	spare    []*forwarding // Tables to use again.
	tables   []*forwarding // All that have been made.
	relocate relocationSet
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	size, err := pageSize(w)
	if err != nil {
		return nil, err
	}
	s, count := w.Options, int(w.Arena.Capacity()/size)
	h := &heap{
		world: w, mem: w.Arena.Memory, grid: region.NewGrid(size.Words()), ages: region.NewTable[age](w.Arena, count),
		colours: newColours(), log: remset.NewQueue(w.Machine, logSize.In(s)),
		generational: generational.In(s), alwaysSlide: stressInPlace.In(s),
	}
	if h.generational {
		h.tenuring, h.remembered = eden+age(tenuringThreshold.In(s)), newRememberedSet(w.Arena, h.grid)
	}
	h.barriers.Store(new([]*barrier))
	h.initPages(count)
	h.demands.init(w.Machine)
	h.relocate.left = w.Machine.NewSignal("the copiers to leave a page")
	h.policy = newPolicy(s, h.generational, count-h.pages.reserve)

	parallel := kit.ParallelGang(w)
	h.workers = kit.ConcurrentGang(w, (parallel.Size()+3)/4)
	h.marker = mark.New(w, region.NewBitmap(w.Arena), mark.Scope{Grid: h.grid, Limits: make([]region.Ref, count)}, parallel, h.workers.Size())
	h.marker.Scan = h.scan
	h.cycles = kit.NewCycles(w, "director", h.policy.tick(), h.consider, h.cycle)
	w.UseBuffers(w.Arena.Words(), h.grid.Words()/buffersPerPage)
	h.requireInvariants()
	return h, nil
}

// Attach implements mutator.Collector.
func (h *heap) Attach(m *mutator.Mutator) mutator.Barrier {
	b := &barrier{heap: h, m: m, log: h.log.NewLog()}
	h.barriers.Store(new(append(slices.Clip(*h.barriers.Load()), b)))
	m.SetColour(h.colours.good)
	if !h.generational {
		m.AllowPlainStores(h.world.Arena.Span)
	}
	return b
}

func (h *heap) barrierOf(m *mutator.Mutator) *barrier { return (*h.barriers.Load())[m.ID()] }

// Spaces implements mutator.Collector. As in HotSpot, a page is used as a whole.
func (h *heap) Spaces() []mutator.Space {
	bytes := func(pages int) region.Bytes { return region.Bytes(pages) * h.grid.Words().Bytes() }
	all, used, olds := len(h.ages), h.pages.used(), int(h.pages.old.Load())
	if !h.generational {
		return []mutator.Space{{Name: "heap", Used: bytes(used), Capacity: bytes(all)}}
	}
	return []mutator.Space{
		{Name: "young", Used: bytes(used - olds), Capacity: bytes(all - olds)},
		{Name: "old", Used: bytes(olds), Capacity: bytes(olds)},
	}
}

// MetadataBytes implements mutator.Accountant.
func (h *heap) MetadataBytes() (total region.Bytes) {
	for _, f := range h.tables {
		total += f.footprint()
	}
	return total
}
