// Package marksweep is McCarthy's collector (CACM 1960), with free lists and, if
// asked, the tri-colour marking of Dijkstra et al. (CACM 1978) beside the mutators.
//
//  1. Mark. The roots' objects turn grey. A grey object turns black when all that it
//     refers to is grey or black. When none is grey, the white ones are garbage.
//  2. Sweep. Each run of white memory becomes one free chunk: all at once, or
//     lazily, as mutators need room (Hughes, 1982).
//
// With a MarkingBarrier, step 1 is a cycle:
//
//  1. Concurrent sweep and reset finish with the last cycle's marks.
//  2. Initial mark (pause) greys the roots' objects.
//  3. Concurrent mark traces, and takes up what the barrier has greyed.
//  4. Remark (pause) finishes that. Under Dijkstra's or Steele's barrier it scans the roots again.
//
// It departs from the papers in keeping marks in a bitmap, which is all that the
// sweep reads, and in scanning roots with the world stopped.
package marksweep

import (
	"errors"
	"sync/atomic"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "marksweep",
	Summary: "tri-colour marking and free lists, with the world stopped or under a classic barrier",
	Options: options(),
	Faults:  []*mutator.Fault{NoBarrier, RemarkSkipsRoots, AllocateWhite, StaleMarks, mutator.NoKeepAlive},
	FaultModes: map[*mutator.Fault]option.Mode{
		NoBarrier: concurrently, mutator.NoKeepAlive: concurrently,
		RemarkSkipsRoots: markingBarrier.Is(string(dijkstra), string(steele)), AllocateWhite: markingBarrier.Is(string(yuasa)),
	},
	New:    newHeap,
	Stress: stress,
	Paths: []string{
		"full", "initial-mark", "concurrent-mark", "remark", "sweep", "concurrent-sweep", string(sweep.Lazily),
		"concurrent-mode-failure", "last-ditch-collection", "references", mark.Overflows,
		FloatingBytes, BarrierShades, RescannedObjects, sweep.StrandedBytes,
	},
}

// The collector's faults.
var (
	NoBarrier        = &mutator.Fault{Name: "no-marking-barrier", Effect: "stores tell the concurrent marker nothing"}
	RemarkSkipsRoots = &mutator.Fault{Name: "roots-scanned-once", Effect: "under an insertion barrier, the remark does not look at the roots again"}
	AllocateWhite    = &mutator.Fault{Name: "snapshot-allocates-white", Effect: "under Yuasa's barrier, objects made during marking are not marked"}
	StaleMarks       = &mutator.Fault{Name: "stale-marks", Effect: "a full collection starts with the marks of the last"}
)

type heap struct {
	*sweep.Heap
	world     *mutator.World
	allocator *kit.Allocator
	marker    *mark.Marker
	cycle     *cycle      // Nil if marking stops the world.
	marking   atomic.Bool // Beside the mutators. It changes only in a pause.
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	h, parallel := &heap{Heap: sweep.NewHeap(w), world: w, allocator: kit.NewAllocator(w)}, kit.ParallelGang(w)
	newMarker := func(workers int) { h.marker = mark.New(w, h.Live, mark.Below(w.Arena.End), parallel, workers) }
	style := style(markingBarrier.In(w.Options))
	if style == none {
		newMarker(0)
		return h, nil
	}
	black := allocateBlack.Or(w.Options, style == yuasa)
	if style == yuasa && !black {
		return nil, errors.New("MarkingBarrier=yuasa needs AllocateBlack: a snapshot holds no object made after it")
	}
	if black && mark.StackSize.Given(w.Options) {
		return nil, errors.New("MarkStackSize would do nothing with AllocateBlack: the mark stack then grows as it must")
	}
	concurrent := kit.ConcurrentGang(w, (parallel.Size()+3)/4)
	if newMarker(concurrent.Size()); black {
		h.marker.Unbound()
	}
	h.cycle = newCycle(h, style, black, concurrent)
	return h, nil
}

// Attach implements mutator.Collector.
func (h *heap) Attach(m *mutator.Mutator) mutator.Barrier {
	m.AllowPlainStores(h.plainStores())
	if h.cycle == nil {
		return mutator.NoBarrier{Memory: h.world.Arena.Memory}
	}
	return h.cycle.newBarrier()
}

// plainStores returns the objects that need no barrier: all, or none.
func (h *heap) plainStores() region.Span {
	if h.marking.Load() && h.world.Fault != NoBarrier {
		return region.Span{}
	}
	return h.world.Arena.Span
}

// Allocate implements mutator.Collector.
func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	if h.cycle != nil {
		h.cycle.pokeIfDue()
	}
	try := func() region.Ref { return h.Heap.Allocate(m, h.Heap, req) }
	if r := try(); r != region.Nil {
		return r
	}
	remarked := false
	return h.allocator.Allocate(m, try,
		func() {
			h.Failed(req)
			if remarked = h.interrupt(mutator.ConcurrentModeFailure); !remarked {
				h.full(mutator.AllocationFailure)
			}
		},
		func() {
			if remarked { // Its floating garbage may be the room that is missing.
				h.full(mutator.AllocationFailure)
			}
		},
		func() { h.full(mutator.LastDitch) })
}

// Collect implements mutator.Collector.
func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	if c := h.cycle; c != nil && cause != mutator.LastDitch && (c.explicit || cause != mutator.SystemGC) {
		c.Complete(m, cause, func() { c.begin(cause, "the program asked for one") })
		return
	}
	m.MustPause(func() { h.interrupt(cause); h.full(cause) })
}

// interrupt takes the cycle from its thread, and reports whether there was marking to finish in this pause.
func (h *heap) interrupt(cause mutator.Cause) (remarked bool) {
	if h.cycle != nil {
		h.cycle.Abandon()
	}
	if remarked = h.marking.Load(); remarked {
		h.cycle.remark(cause)
	}
	return remarked
}

// full marks with the world stopped.
func (h *heap) full(cause mutator.Cause) {
	w := h.world
	w.Collection(mutator.Full, cause, func(*mutator.Collection) {
		if w.Fault != StaleMarks {
			h.marker.Clear(w.Arena.Span)
		}
		w.Phase("scan-roots", h.marker.GreyRoots)
		h.marker.Conclude(cause == mutator.LastDitch)
		h.beginSweep()
	})
}

func (h *heap) beginSweep() {
	h.Survey()
	h.BeginSweep(h.CountLive())
	if h.cycle != nil {
		h.cycle.setTrigger()
	}
}

// setMarking switches the barrier on or off.
func (h *heap) setMarking(on bool) {
	h.marking.Store(on)
	for _, m := range h.world.All() {
		m.AllowPlainStores(h.plainStores())
	}
}
