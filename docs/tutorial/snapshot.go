package main

import (
	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

var trigger = option.Percent("SnapshotTriggerPercent", 50, "The share of the heap in use that starts a cycle")

// Snapshot marks, beside the mutators, all that was reachable when the cycle began.
var Snapshot = collector.Spec{
	Name: "snapshot", Summary: "a concurrent snapshot-at-the-beginning mark-sweep collector",
	Options: append(sweep.HeapOptions(), trigger.Info),
	New:     newSnapshot,
	// What stress should vary, and what it should reach.
	Stress: func(_ region.Bytes, pick func(int) int) map[string]string {
		options := sweep.HeapStress(pick)
		options[trigger.Name] = kit.Dice(pick).Of("0", "50")
		return options
	},
	Paths: []string{"initial-mark", "concurrent-mark", "remark", "concurrent-sweep", "full"},
}

type snapshot struct {
	*sweep.Heap // Free lists, a mark bitmap and a lazy sweep.
	w           *mutator.World
	gang        *sched.Gang
	marker      *mark.Marker
	overwritten *remset.Queue // From the barriers to the marker.
	cycles      *kit.Cycles
	allocator   *kit.Allocator
	threshold   region.Words
	marking     bool // It changes only in a pause.
}

func newSnapshot(w *mutator.World) (mutator.Collector, error) {
	h := &snapshot{
		Heap: sweep.NewHeap(w), w: w, gang: kit.Alone(w), allocator: kit.NewAllocator(w),
		overwritten: remset.NewQueue(w.Machine, 256),
		threshold:   w.Arena.Words() / 100 * region.Words(trigger.In(w.Options)),
	}
	h.marker = h.NewMarker(h.gang)
	h.cycles = kit.NewCycles(w, "marker", sched.Forever, func() { h.cycles.Begin() }, h.cycle)
	return h, nil
}

// cycle runs on a thread of its own. A step returns false if a full collection has taken over.
func (h *snapshot) cycle() {
	c := h.cycles
	if c.Phase("concurrent-sweep", h.Sweep) && // Whatever the mutators have left unswept.
		h.marker.ClearConcurrently(c.Background, "concurrent-reset", h.w.Arena.Span) &&
		c.Pause(h.initialMark) &&
		c.Phase("concurrent-mark", h.markSome) {
		c.Pause(h.remark)
	}
}

func (h *snapshot) initialMark() {
	h.w.Collection(mutator.InitialMark, "cycle", func(*mutator.Collection) {
		h.w.Phase("scan-roots", h.marker.GreyRoots)
		h.setMarking(true)
	})
}

// markSome takes a short step, and reports whether the marker has run out of work.
func (h *snapshot) markSome(work *mutator.Work) bool {
	logged := h.overwritten.Take(h.marker.Grey)
	return h.marker.Step(h.cycles.Background, h.gang, work) && !logged
}

func (h *snapshot) remark() {
	h.w.Collection(mutator.Remark, "cycle", func(*mutator.Collection) {
		h.overwritten.Drain(h.marker.Grey)
		h.finishMarking(false)
	})
}

func (h *snapshot) finishMarking(clearSoft bool) {
	h.setMarking(false)
	h.marker.Conclude(clearSoft)
	h.BeginSweep(h.CountLive())
}

// full gives up any cycle, and marks with the world stopped.
func (h *snapshot) full(cause mutator.Cause) {
	h.w.Collection(mutator.Full, cause, func(*mutator.Collection) {
		h.cycles.Abandon()
		h.overwritten.Drain(func(region.Ref) {})
		h.marker.Abandon()
		h.marker.Clear(h.w.Arena.Span)
		h.w.Phase("scan-roots", h.marker.GreyRoots)
		h.finishMarking(cause == mutator.LastDitch)
	})
}

// setMarking switches the barrier on or off. New objects are not in the snapshot, so they are born marked.
func (h *snapshot) setMarking(on bool) {
	h.marking, h.Black = on, on
	for _, m := range h.w.All() {
		h.setFastPath(m)
	}
}

// setFastPath lets all of m's stores skip the barrier, or none.
func (h *snapshot) setFastPath(m *mutator.Mutator) {
	if h.marking {
		m.AllowPlainStores(region.Span{})
	} else {
		m.AllowPlainStores(h.w.Arena.Span)
	}
}

// Allocate is called when m's buffer is used up.
func (h *snapshot) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	if !h.cycles.Active() && h.Used() >= h.threshold {
		h.cycles.Poke()
	}
	return h.allocator.Allocate(m, func() region.Ref { return h.Heap.Allocate(m, h.Heap, req) },
		func() { h.full(mutator.AllocationFailure) },
		func() { h.full(mutator.LastDitch) })
}

// Collect is called when the program asks for a collection.
func (h *snapshot) Collect(m *mutator.Mutator, cause mutator.Cause) {
	h.cycles.Complete(m, cause, h.cycles.Begin)
}

// Attach is called for each new mutator.
func (h *snapshot) Attach(m *mutator.Mutator) mutator.Barrier {
	h.setFastPath(m)
	return &barrier{mutator.NoBarrier{Memory: h.w.Arena.Memory}, h, h.overwritten.NewLog()}
}

// barrier logs each reference that a mutator destroys. Otherwise the mutator could
// move an object's last reference from a place that the marker has yet to scan to one that it has.
type barrier struct {
	mutator.NoBarrier
	heap *snapshot
	log  *remset.Log
}

func (b *barrier) Store(_ region.Ref, slot region.Addr, value region.Ref) {
	b.KeepAlive(b.Slot(slot).Ref())
	b.SetSlot(slot, value.Slot())
}

func (b *barrier) CompareAndSwap(_ region.Ref, slot region.Addr, old, value region.Ref) bool {
	b.KeepAlive(old)
	return b.SwapSlot(slot, old.Slot(), value.Slot())
}

// KeepAlive is also called when a mutator reads a weak reference, which the snapshot leaves out.
func (b *barrier) KeepAlive(obj region.Ref) {
	if b.heap.marking && b.heap.marker.White(obj) {
		b.log.Add(obj)
	}
}
