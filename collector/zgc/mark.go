package zgc

import (
	"iter"

	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const (
	// logsPerStep is how many full logs marking takes between looks at the safepoint.
	logsPerStep = 8
	// markEndBatches bounds the marking in mark end to some thousand objects. More makes
	// the pause longer, and fewer makes it fail more often.
	markEndBatches = 8
)

// startMarking decides which pages the cycle collects: those that nobody will allocate in again.
func (h *heap) startMarking() {
	major := h.plan.major()
	for a := eden; a < old || a == old && major; a++ {
		h.fillers[a].current.Store(nil)
	}
	for i, a := range h.ages {
		if h.marker.Limits[i] = region.Nil; a.young() || a == old && major {
			h.marker.Limits[i] = h.grid.Region(i).End
		}
	}
	if h.world.Fault == ForwardingDroppedEarly {
		h.colours.drop(major)
	}
	if h.generational {
		h.remembered.swap()
		for _, b := range *h.barriers.Load() {
			b.allowPlain(region.Span{})
		}
	} else {
		h.colours.flip()
	}
	h.marking, h.colours.everywhere = true, major
	h.recolour()
	h.world.ResizeBuffers(h.world.Arena.Words())
	h.world.Phase("mark-roots", h.marker.GreyRoots)
}

// stale reports whether marking must heal a slot: whether its object may have moved, or its colour would not last until relocate start.
func (h *heap) stale(s region.Slot) bool {
	colour := s &^ placeBits
	return colour != h.colours.good && place(s) != region.Nil && (colour != 0 || h.colours.everywhere)
}

// remapBatch is how many slots are looked up before any is healed. A compare-and-swap
// waits for all earlier loads, so one between look-ups would keep their cache misses from overlapping.
const remapBatch = 8

// scan is the marker's Scan. If a mutator overwrites a slot before it is healed, its own barrier
// sees to the new value. A major marking makes the remembered set afresh, with no slot of a dead object.
func (h *heap) scan(w *mark.Worker, holder region.Ref, first, end region.Addr) {
	for ; first < end; first += remapBatch {
		var seen [remapBatch]region.Slot
		var targets [remapBatch]region.Ref
		n := min(end-first, remapBatch)
		for i := range n {
			seen[i] = h.mem.Slot(first + i)
			targets[i] = h.Decode(seen[i])
		}
		for i, r := range targets[:n] {
			if r == region.Nil {
				continue
			}
			slot := first + region.Addr(i)
			if h.stale(seen[i]) {
				h.heal(slot, seen[i], r)
			}
			if h.marker.Has(r) {
				w.GreyChild(holder, r)
			}
			if h.ageOf(holder) == old && h.ageOf(r).young() {
				h.remembered.add(slot)
			}
		}
	}
}

// markRemembered takes the remembered slots as roots of a minor marking. A major one only forgets them.
func (h *heap) markRemembered() {
	h.each("concurrent-mark-remembered", len(h.ages), func(worker, page int, work *mutator.Work) {
		words := h.remembered.drain(page, func(slots []region.Addr) {
			if !h.plan.major() {
				h.greyRemembered(h.marker.Worker(worker), slots)
				work.Cards += int64(len(slots))
			}
		})
		h.world.Machine.Work(sched.TableWord, words)
	})
}

// greyRemembered takes each step for all slots before the next, for the reason given at remapBatch.
func (h *heap) greyRemembered(w *mark.Worker, slots []region.Addr) {
	var seen [drainBatch]region.Slot
	var targets [drainBatch]region.Ref
	for i, slot := range slots {
		seen[i] = h.mem.Slot(slot)
	}
	for i := range slots {
		targets[i] = h.Decode(seen[i])
	}
	for _, r := range targets[:len(slots)] {
		w.Grey(r)
	}
	for i, slot := range slots {
		if h.stale(seen[i]) {
			h.heal(slot, seen[i], targets[i])
		}
		if h.ageOf(targets[i]).young() {
			h.remembered.add(slot)
		}
	}
	h.world.Machine.Work(sched.Remember, len(slots))
}

// mark traces until it has run dry after collecting every mutator's log.
func (h *heap) mark(phase string) {
	flushed := false
	h.cycles.Phase(phase, func(work *mutator.Work) bool {
		logs := 0
		for logs < logsPerStep && h.log.Take(h.marker.Grey) {
			logs++
		}
		if !h.marker.Step(h.cycles.Background, h.workers, work) || logs == logsPerStep {
			return false
		}
		if flushed {
			return true
		}
		h.cycles.Handshake(func(m *mutator.Mutator) { h.barrierOf(m).log.Flush() })
		flushed = true
		return false
	})
}

// endMarking leaves marking in progress if more than a little is left to do.
func (h *heap) endMarking() {
	h.world.Phase("mark", func() (work mutator.Work) {
		h.log.Drain(h.marker.Grey)
		for range h.world.Machine.Batch(markEndBatches) {
			h.marker.Step(h.cycles.Background, h.workers, &work) // In a pause, a step is one batch.
		}
		return work
	})
	if !h.marker.Done() {
		return
	}
	h.world.ProcessReferences(tracer{h.marker, h}, h.plan.scope == everything)
	h.world.Check.Marked(h.marker.Live)
	h.marking, h.relocate.pending = false, true
	h.relocate.dropped = h.colours.drop(h.plan.major())
}

// tracer has a minor cycle take an old reference object's referent as strong.
type tracer struct {
	*mark.Marker
	heap *heap
}

// Collects implements mutator.Tracer.
func (t tracer) Collects(obj region.Ref) bool { return t.heap.plan.major() || t.heap.ageOf(obj) != old }

// marked yields the marked objects of a page, lowest first. It prefetches the first of each run.
func (h *heap) marked(p *page) iter.Seq[region.Ref] {
	return func(yield func(region.Ref) bool) {
		var starts, ends [steal.FetchBatch]region.Ref
		for rest := p.Span; !rest.Empty(); {
			n := 0
			for ; n < len(starts) && !rest.Empty(); n++ {
				run := h.marker.Bits.NextRun(rest)
				starts[n], ends[n], rest.Start = run.Start, run.End, run.End
			}
			h.mem.Prefetch(starts[:n])
			for i, r := range starts[:n] {
				for ; r < ends[i]; r = r.Plus(h.mem.Size(r)) {
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}
