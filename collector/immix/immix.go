// Package immix is the mark-region collector of Blackburn and McKinley (PLDI 2008).
// The heap is blocks of lines. Mutators bump through the holes, the runs of free
// lines, of partly used blocks, and then through free blocks. With the world stopped:
//
//  1. If the heap is fragmented, the blocks with the most holes become candidates.
//  2. Workers trace from the roots, marking objects and the lines under them. They
//     copy an object out of a candidate while there is room, and else mark it in place.
//  3. The sweep reads the line marks, and lists the holes and the free blocks.
//
// In the sticky-mark mode (Demers et al., POPL 1990) most collections keep the
// marks, so they trace only the objects that are new since the last.
//
// It departs from the paper in counting each block's live words, which shows dead
// space within lines; in letting the overflow allocator use wide holes when no block
// is free; and in sliding whole blocks where a JVM would rely on virtual memory.
package immix

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:       "immix",
	Summary:    "parallel mark-region with opportunistic defragmentation, and a sticky-mark mode",
	Options:    options(),
	Faults:     []*mutator.Fault{UnmarkedLine, NoObjectLog, mutator.RawCopy, evacuate.ForwardTwice},
	FaultModes: map[*mutator.Fault]option.Mode{NoObjectLog: sticky.Is(true), mutator.RawCopy: sticky.Is(true)},
	New:        newHeap,
	Stress:     stress,
	Paths: []string{
		"young", "full", "last-ditch-collection", "references", "slide-blocks",
		mutator.CopiedBytes, SkippedBytes, OverflowBytes, CandidateBlocks, StrandedBytes,
	},
}

// The faults of Immix.
var (
	UnmarkedLine = &mutator.Fault{Name: "unmarked-line", Effect: "an object longer than a line marks only its first"}
	NoObjectLog  = &mutator.Fault{Name: "no-object-log", Effect: "a store into an old object does not log it"}
)

// The counters of Immix.
const (
	SkippedBytes    = "skipped-hole-bytes" // Left behind by mutators, in holes too small for their next object.
	OverflowBytes   = "overflow-bytes"     // Placed by mutators' overflow allocators.
	CandidateBlocks = "candidate-blocks"
	StrandedBytes   = "stranded-bytes" // Marked in place for want of room to copy them.
)

// The invariants of Immix.
const (
	linesInvariant  = "a marked object lies on marked lines"
	loggedInvariant = "an old object that refers to a new one is logged"
)

type heap struct {
	settings
	world      *mutator.World
	space      *space
	tracer     *tracer
	remedies   *kit.Allocator
	allocators atomic.Pointer[[]*allocator] // By mutator.
	logged     *remset.Queue                // Old objects that have been written to.

	ranking []candidate // Scratch.

	freeAfterLast, freeAfterFull region.Words
}

// logBuffer is how many objects a mutator logs before it takes a lock.
const logBuffer = 256

func newHeap(w *mutator.World) (mutator.Collector, error) {
	gang := kit.ParallelGang(w)
	s, err := readSettings(w.Options, w.Arena.Capacity(), w.Mutators+gang.Size())
	if err != nil {
		return nil, err
	}
	h := &heap{settings: s, world: w, space: newSpace(w, s), remedies: kit.NewAllocator(w), logged: remset.NewQueue(w.Machine, logBuffer)}
	h.tracer = newTracer(w, gang, h.space)
	h.allocators.Store(new([]*allocator))
	h.freeAfterLast, h.freeAfterFull = h.space.free(), h.space.free()

	mem := w.Arena.Memory
	w.Check.Require(linesInvariant, func(e mutator.Edge) bool {
		return isNew(mem.Header(e.Target)) || h.space.covers(e.Target.Extent(mem.Size(e.Target)))
	})
	if s.sticky {
		w.Check.Require(loggedInvariant, func(e mutator.Edge) bool { return !needsLog(mem.Header(e.Holder)) || !isNew(mem.Header(e.Target)) })
	}
	return h, nil
}

func (h *heap) Attach(m *mutator.Mutator) mutator.Barrier {
	all := *h.allocators.Load()
	h.allocators.Store(new(append(all[:m.ID():m.ID()], &allocator{space: h.space})))
	plain := mutator.NoBarrier{Memory: h.world.Arena.Memory}
	if h.sticky && h.world.Fault != NoObjectLog {
		return &barrier{plain, h.logged.NewLog()}
	}
	m.AllowPlainStores(h.world.Arena.Span)
	return plain
}

func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	return h.remedies.Allocate(m, func() region.Ref { return h.place(m, req) },
		func() { h.collectSome(req.Words) },
		func() { h.collectAfterYoung(req.Words) },
		func() { h.lastDitch(req.Words) })
}

// place finds room for an object that does not fit m's hole, with no collection.
func (h *heap) place(m *mutator.Mutator, req mutator.Request) region.Ref {
	a := (*h.allocators.Load())[m.ID()]
	var room region.Span
	switch {
	case req.Words >= h.large:
		room = h.space.takeLarge(req.Words)
	case a.overflows(req.Words):
		room = a.claimOverflow(req.Words)
	default:
		r := m.Refill(a, req, h.blocks.Words())
		if h.sticky && r != region.Nil {
			m.AllowPlainStores(a.latest) // All objects in it are new.
		}
		return r
	}
	if room.Empty() {
		return region.Nil
	}
	return req.Format(h.world.Arena.Memory, room.Start)
}

func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	m.MustPause(func() { h.full(cause, 0) })
}

func (h *heap) Spaces() []mutator.Space {
	large, rest := h.space.largeWords, h.world.Arena.Words()-h.space.largeWords
	return []mutator.Space{
		{Name: "blocks", Used: (rest - h.space.free()).Bytes(), Capacity: rest.Bytes()},
		{Name: "large", Used: large.Bytes(), Capacity: large.Bytes()},
	}
}

// MetadataBytes implements mutator.Accountant, for the lists of blocks and holes.
func (h *heap) MetadataBytes() region.Bytes {
	const blockBytes, spanBytes = 48, 8
	s := h.space
	return region.Bytes(blockBytes*len(s.table) + spanBytes*(cap(s.holes)+cap(s.largeObjects)+cap(s.pool.extents)))
}
