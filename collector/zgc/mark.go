package zgc

import (
	"iter"

	"github.com/gcrig/gcrig/collector/kit/mark"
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

// remap returns what a slot refers to, and leaves it with a colour that lasts until
// relocate start. If a mutator overwrites the slot first, its own barrier sees to that.
func (h *heap) remap(slot region.Addr) region.Ref {
	s := h.mem.Slot(slot)
	if colour := s &^ placeBits; colour == h.colours.good || place(s) == region.Nil || colour == 0 && !h.colours.everywhere {
		return place(s)
	}
	r := h.Decode(s)
	h.heal(slot, s, r)
	return r
}

// scan is the marker's Scan. A major marking makes the remembered set afresh, with no slot of a dead object.
func (h *heap) scan(w *mark.Worker, holder region.Ref, first, end region.Addr) {
	remember := h.ageOf(holder) == old
	for slot := first; slot < end; slot++ {
		r := h.remap(slot)
		if h.marker.White(r) {
			w.GreyChild(holder, r)
		}
		if remember && h.ageOf(r).young() {
			h.remembered.add(slot)
		}
	}
}

// markRemembered takes the remembered slots as roots of a minor marking. A major one only forgets them.
func (h *heap) markRemembered() {
	h.each("concurrent-mark-remembered", len(h.ages), func(worker, page int, work *mutator.Work) {
		w, slots := h.marker.Worker(worker), 0
		words := h.remembered.drain(page, func(slot region.Addr) {
			if h.plan.major() {
				return
			}
			slots++
			if r := h.remap(slot); h.ageOf(r).young() {
				w.Grey(r)
				h.remembered.add(slot)
			}
		})
		work.Cards += int64(slots)
		h.world.Machine.Work(sched.TableWord, words)
		h.world.Machine.Work(sched.Remember, slots)
	})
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

// marked yields the marked objects of a page, lowest first.
func (h *heap) marked(p *page) iter.Seq[region.Ref] {
	return func(yield func(region.Ref) bool) {
		for rest := p.Span; !rest.Empty(); {
			run := h.marker.Bits.NextRun(rest)
			for r := run.Start; r < run.End; r = r.Plus(h.mem.Size(r)) {
				if !yield(r) {
					return
				}
			}
			rest.Start = run.End
		}
	}
}
