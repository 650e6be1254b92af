package refcount

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// releaseStep is how much a release does between polls, in objects and fields: some microseconds.
const releaseStep = 2048

// release frees the dead on m's thread, while other mutators run.
func (h *heap) release(m *mutator.Mutator) {
	step := func() (done bool) {
		h.lock.Lock()
		defer h.lock.Unlock()
		h.racing = true
		h.releaseSome(h.world.Machine.Batch(releaseStep))
		if h.racing = false; len(h.dead) == 0 {
			h.tally.report(h.world)
		}
		return len(h.dead) == 0
	}
	m.Stall(Release, func() {
		for !step() {
			m.Poll()
		}
	})
}

// releaseAll frees the dead in a pause.
func (h *heap) releaseAll() {
	if len(h.dead) > 0 {
		h.world.Phase("release", func() mutator.Work {
			objects, live := h.tally.released, h.live
			for len(h.dead) > 0 {
				h.releaseSome(releaseStep)
			}
			return mutator.Work{Objects: h.tally.released - objects, Bytes: (live - h.live).Bytes()}
		})
	}
}

// releaseSome puts what dies with an object on the list, so no chain is too long.
func (h *heap) releaseSome(steps int) {
	start := h.tally.released + h.tally.decrements
	for ; steps > 0 && len(h.dead) > 0; steps-- {
		r := pop(&h.dead)
		if h.state(r)&mature != 0 {
			first, end := h.slots(r)
			for a := first; a < end; a++ {
				if child := h.mem.Slot(a).Ref(); child != region.Nil {
					h.decrement(child)
				}
			}
			steps -= int(end - first)
		}
		h.free(r)
		h.tally.released++
	}
	h.world.Machine.Work(sched.MarkObject, int(h.tally.released+h.tally.decrements-start))
	h.giveBack()
}

// free notes r for giveBack, joined to the last if they touch.
func (h *heap) free(r region.Ref) {
	object := h.extent(r)
	h.live -= object.Words()
	if h.cycles == trialDeletion && h.candidates.Get(r) {
		h.candidates.Clear(r.Extent(1))
	}
	switch last := len(h.freed) - 1; {
	case last >= 0 && h.freed[last].End == object.Start:
		h.freed[last].End = object.End
	case last >= 0 && h.freed[last].Start == object.End:
		h.freed[last].Start = object.Start
	default:
		h.freed = append(h.freed, object)
	}
}

func (h *heap) giveBack() {
	h.Free(h.freed)
	h.freed = h.freed[:0]
}
