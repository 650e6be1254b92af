package refcount

import (
	"slices"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// fetchBatch is how many headers are prefetched together.
const fetchBatch = 32

// count makes every count exact, and lists the dead. All increments come before any
// decrement, so a count that reaches zero stays there.
func (h *heap) count() {
	h.releaseAll()
	before := h.held
	h.held, h.spare = h.spare[:0], before

	h.phase("increment", func() int64 {
		start := h.tally.increments
		h.adoptNursery()
		h.holdRoots()
		h.trial.holdTable()
		for _, l := range h.all() {
			h.compare(l)
		}
		h.incrementModified()
		return h.tally.increments - start
	})
	h.phase("decrement", func() int64 {
		start := h.tally.decrements
		h.each(before, h.decrement)
		for _, l := range h.all() {
			h.each(l.old, h.decrement)
		}
		h.judgeNursery()
		for _, l := range h.all() {
			h.each(l.suspects, h.judgeSuspect)
		}
		return h.tally.decrements - start
	})
}

// each visits objects whose headers are probably not cached.
func (h *heap) each(refs []region.Ref, visit func(region.Ref)) {
	for batch := range slices.Chunk(refs, fetchBatch) {
		h.mem.Prefetch(batch)
		for _, r := range batch {
			visit(r)
		}
	}
}

func (h *heap) holdRoots() {
	if h.world.Fault != UncountedRoots {
		for root := range h.world.Roots {
			h.hold(*root)
		}
	}
}

// hold gives r a count until the next epoch.
func (h *heap) hold(r region.Ref) {
	h.held = append(h.held, r)
	h.increment(r)
}

// increment also clears a candidacy: if r is left in a dead cycle later, that takes a decrement.
func (h *heap) increment(r region.Ref) {
	s := h.state(r)
	h.tally.increments++
	h.tally.note(s, 1, h.stuck)
	if s&mature == 0 {
		s = h.adopt(r, s)
	}
	h.set(r, h.plus(s, 1).painted(black))
}

// adopt returns the state of a new object whose fields now count.
func (h *heap) adopt(r region.Ref, s state) state {
	h.tally.counted++
	if h.bornDead {
		h.keep(h.extent(r))
	}
	if !h.immediate && h.mem.Shape(r).HasRefs() {
		h.modified = append(h.modified, r)
	}
	return s | mature | unlogged
}

func (h *heap) keep(objects region.Span) {
	h.Live.Set(objects)
	h.live += objects.Words()
}

// compare increments for the fields that have changed in the objects that l logged, and
// leaves in l.old only the values that those fields lost.
func (h *heap) compare(l *local) {
	old, lost := l.old, l.old[:0]
	h.world.Machine.Work(sched.TableWord, len(old)/2)
	h.each(l.modified, func(r region.Ref) {
		h.set(r, h.state(r)|unlogged)
		first, end := h.slots(r)
		for i, was := range old[:end-first] {
			if now := h.mem.Slot(first + region.Addr(i)).Ref(); now != was {
				if h.incrementChild(r, now); was != region.Nil {
					lost = append(lost, was)
				}
			}
		}
		old = old[end-first:]
	})
	l.old = lost
}

// incrementModified increments for the fields of new objects, which may adopt more.
func (h *heap) incrementModified() {
	for h.incrementDistant(); len(h.modified) > 0; h.incrementDistant() {
		for len(h.modified) > 0 {
			r := pop(&h.modified)
			for a, end := h.slots(r); a < end; a++ {
				h.incrementChild(r, h.mem.Slot(a).Ref())
			}
		}
	}
}

func (h *heap) incrementChild(holder, child region.Ref) {
	switch {
	case child == region.Nil:
	case child.Near(holder):
		h.increment(child)
	default:
		if h.distant = append(h.distant, child); len(h.distant) == fetchBatch {
			h.incrementDistant()
		}
	}
}

func (h *heap) incrementDistant() {
	h.each(h.distant, h.increment)
	h.distant = h.distant[:0]
}

// newObjects yields the objects of this epoch.
func (h *heap) newObjects(yield func(region.Ref) bool) {
	for _, l := range h.all() {
		for _, span := range l.nursery {
			objects := 0
			for r := span.Start; r < span.End; r = h.mem.After(r, h.mem.Shape(r)) {
				if objects++; !yield(r) {
					return
				}
			}
			h.world.Machine.Work(sched.WalkObject, objects)
		}
	}
}

// adoptNursery takes new objects to be live, unless they are born dead, and counts
// their fields, unless that waits for their first increment.
func (h *heap) adoptNursery() {
	if h.bornDead {
		return
	}
	for _, l := range h.all() {
		for _, span := range l.nursery {
			h.keep(span)
		}
	}
	if !h.lazy && !h.immediate {
		for r := range h.newObjects {
			h.set(r, h.adopt(r, h.state(r)))
		}
	}
}

// judgeNursery deals with new objects, which can be garbage without ever losing a count.
// One that was adopted lazily has a mature referrer, whose death will reach it.
func (h *heap) judgeNursery() {
	if h.bornDead {
		return
	}
	for r := range h.newObjects {
		s := h.state(r)
		if h.immediate && s&mature == 0 {
			s = h.adopt(r, s)
			h.set(r, s)
		}
		if s&suspect == 0 && (s.count() == 0 || !h.lazy) {
			h.settle(r, s, s)
		}
	}
}

func (h *heap) judgeSuspect(r region.Ref) {
	s := h.state(r)
	h.settle(r, s, s&^suspect)
}

func (h *heap) decrement(r region.Ref) {
	h.tally.decrements++
	for {
		if s := h.state(r); h.settle(r, s, h.plus(s, -1)) {
			h.tally.note(s, -1, h.stuck)
			return
		}
	}
}

// settle changes r's state from old to s, and lists r as dead or as a candidate. It
// fails if a mutator has changed the state. A suspect waits for the pause, as the
// mutator that decremented it may have put it in a root.
func (h *heap) settle(r region.Ref, old, s state) bool {
	if s&(countMask|suspect) == 0 {
		h.set(r, s)
		h.dead = append(h.dead, r)
		return true
	}
	candidate := h.cycles == trialDeletion && s.colour() != purple && h.mem.Shape(r).HasRefs() && h.world.Fault != NoCandidates
	if candidate {
		s = s.painted(purple)
	}
	if !h.racing {
		h.set(r, s)
	} else if !h.swap(r, old, s) {
		return false
	}
	if candidate {
		h.candidates.Set(r.Extent(1))
	}
	return true
}
