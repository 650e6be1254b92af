package zgc

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

func (h *heap) cycle() {
	h.pause(markStart, h.startMarking)
	if h.generational {
		h.markRemembered()
	}
	for phase := "concurrent-mark"; h.marking; phase = "concurrent-mark-continue" {
		h.mark(phase)
		h.pause(markEnd, h.endMarking)
	}
	h.selectRelocationSet()
	h.pause(relocateStart, h.startRelocation)
	h.relocatePages()
	h.promoteInPlace()
	h.clearMarks()
	h.cycles.Handshake(func(m *mutator.Mutator) { h.barrierOf(m).report() })
	h.cycleEnded()
}

func (h *heap) pause(kind mutator.Kind, f func()) {
	h.cycles.Pause(func() { h.world.Collection(kind, h.plan.cause, func(*mutator.Collection) { f() }) })
}

// itemsPerStep is how many pages a worker takes between looks at the safepoint.
const itemsPerStep = 4

// each is a concurrent phase in which the workers share n items. It returns their work.
func (h *heap) each(phase string, n int, do func(worker, item int, work *mutator.Work)) mutator.Work {
	parts, done := make([]mutator.Work, h.workers.Size()), 0
	h.cycles.Phase(phase, func(total *mutator.Work) bool {
		step := min(n-done, h.world.Machine.Batch(itemsPerStep)*len(parts))
		h.workers.Each(step, func(worker, item int) {
			var work mutator.Work
			do(worker, done+item, &work)
			parts[worker].Add(work)
		})
		*total = mutator.Total(parts)
		done += step
		return done == n
	})
	return mutator.Total(parts)
}

// startRelocation ages the pages that stay, and makes stale every slot that may refer to one that does not.
func (h *heap) startRelocation() {
	set := &h.relocate
	for _, p := range set.staying {
		h.setAge(p, h.nextAge(p))
	}
	retired := h.colours.good
	h.colours.retire(set.byPage, h.plan.major())
	h.colours.everywhere, set.pending, set.active = false, false, true
	h.recolour()
	phase := h.world.Phase("relocate-roots", func() (work mutator.Work) {
		fix := func(root *region.Ref) bool {
			if f := h.forwardingOf(root.Slot() | retired); f != nil {
				*root = h.forward(f, *root, &work)
			}
			return true
		}
		h.world.Roots(fix)
		h.world.WeakRoots(fix)
		return work
	})
	h.world.Count(mutator.CopiedBytes, int64(phase.Bytes))
}

func (h *heap) relocatePages() {
	tables := h.relocate.tables
	work := h.each("concurrent-relocate", len(tables), func(_, i int, work *mutator.Work) { h.relocatePage(tables[i], work) })
	h.world.Count(mutator.CopiedBytes, int64(work.Bytes))
}

// promoteInPlace remembers the slots of dense pages that became old without moving.
func (h *heap) promoteInPlace() {
	if promoted := h.relocate.promoted; len(promoted) > 0 {
		h.each("concurrent-promote", len(promoted), func(_, i int, work *mutator.Work) {
			for r := range h.marked(promoted[i]) {
				h.rememberSlots(r)
				work.Objects++
			}
			work.Bytes = promoted[i].live.Bytes()
			h.world.Machine.Work(sched.WalkObject, int(work.Objects))
		})
	}
	h.relocate.active = false
}

func (h *heap) clearMarks() {
	spans := h.relocate.marked
	h.each("concurrent-clear-marks", len(spans), func(_, i int, _ *mutator.Work) { h.marker.Clear(spans[i]) })
}

// The invariants of this collector.
const (
	rememberedInvariant = "an old slot that refers to a young object is remembered"
	remappedInvariant   = "marking leaves no stale slot in what it collects"
)

func (h *heap) requireInvariants() {
	h.world.Check.Require(rememberedInvariant, func(e mutator.Edge) bool {
		return h.marking || h.relocate.active || h.ageOf(e.Holder) != old || !h.ageOf(e.Target).young() || h.remembered.has(e.Slot)
	})
	h.world.Check.Require(remappedInvariant, func(e mutator.Edge) bool {
		return !h.relocate.pending || !h.marker.Has(e.Target) ||
			h.mem.Slot(e.Slot) == e.Target.Slot()|h.colours.good
	})
}
