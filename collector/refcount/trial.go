package refcount

import (
	"iter"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// trial is trial deletion: subtract the references within a subgraph, and what still
// has a count is held from outside. It also answers for weak references: take away the
// counts that the reference table holds, and what turns white is not strongly reachable.
// It is a mutator.Tracer.
type trial struct {
	*heap
	table             []region.Ref // Each has a count for the reference table.
	starts            []region.Ref
	stack, blackening []region.Ref
	cyclic            bool // Grey spreads through objects that keep a count. If not, no cycle is found.
	edges             int64
}

// holdTable keeps what the reference table holds from dying before ProcessReferences has seen it.
func (t *trial) holdTable() {
	for place := range t.world.WeakRoots {
		t.table = append(t.table, *place)
		t.increment(*place)
	}
}

// collect frees dead cycles, if that is how they go, and processes references.
func (t *trial) collect(clearSoft bool) {
	if t.cyclic = t.cycles == trialDeletion; t.cyclic && t.batch {
		for r := range t.takeCandidates {
			t.starts = append(t.starts, r)
		}
	} else if t.cyclic {
		t.phase("trial-deletion", t.pass(t.oneAtATime))
	}
	t.references(clearSoft)
	t.cyclic = false
}

// takeCandidates empties the buffer, and yields the objects that are still purple. One
// that a root holds is live, and will be decremented again.
func (t *trial) takeCandidates(yield func(region.Ref) bool) {
	for root := range t.world.Roots {
		t.set(*root, t.state(*root).painted(black))
	}
	rest := t.world.Arena.Span
	t.world.Machine.Work(sched.TableWord, int(rest.Words()/region.BitmapWords))
	for rest.Start = t.candidates.NextSet(rest); !rest.Empty(); rest.Start = t.candidates.NextSet(rest) {
		r := rest.Start
		if t.candidates.Clear(r.Extent(1)); t.state(r).colour() == purple {
			if t.tally.candidates++; !yield(r) {
				return
			}
		}
	}
}

// oneAtATime is Lins's order, in which each candidate may traverse all that the earlier ones did.
func (t *trial) oneAtATime() {
	for r := range t.takeCandidates {
		t.markGrey(r)
		t.scan(r)
		t.collectWhite(r)
		t.giveBack()
	}
}

// references runs the three passes from the starts and from what the reference table holds.
func (t *trial) references(clearSoft bool) {
	for _, r := range t.table {
		t.set(r, t.plus(t.state(r), -1))
	}
	t.tally.decrements += int64(len(t.table))
	t.starts, t.table = append(t.starts, t.table...), t.table[:0]
	t.overStarts("mark-grey", t.markGrey)
	t.overStarts("scan", t.scan)
	t.world.ProcessReferences(t, clearSoft)
	t.overStarts("collect-white", t.collectWhite)
	t.giveBack()
	t.starts = t.starts[:0]

	for place := range t.world.WeakRoots {
		t.hold(*place)
	}
	for id, place := range t.world.NamedRoots {
		if id.Kind == mutator.QueuedRoot {
			t.hold(*place)
		}
	}
}

func (t *trial) overStarts(name string, visit func(region.Ref)) {
	if len(t.starts) > 0 {
		t.phase(name, t.pass(func() { t.each(t.starts, visit) }))
	}
}

// pass makes f return the edges that it follows.
func (t *trial) pass(f func()) func() int64 {
	return func() int64 {
		start := t.edges
		if f(); t.cyclic {
			t.tally.cycleEdges += t.edges - start
		}
		return t.edges - start
	}
}

// children yields what r refers to.
func (t *trial) children(r region.Ref) iter.Seq[region.Ref] {
	return func(yield func(region.Ref) bool) {
		for a, end := t.slots(r); a < end; a++ {
			if child := t.mem.Slot(a).Ref(); child != region.Nil {
				if t.edges++; !yield(child) {
					return
				}
			}
		}
	}
}

// markGrey subtracts the references of all that start reaches.
func (t *trial) markGrey(start region.Ref) {
	for t.spreadGrey(start, t.state(start)); len(t.stack) > 0; {
		for child := range t.children(pop(&t.stack)) {
			t.spreadGrey(child, t.plus(t.state(child), -1))
		}
	}
}

func (t *trial) spreadGrey(r region.Ref, s state) {
	if s.colour() != grey && (t.cyclic || s.count() == 0) {
		s, t.stack = s.painted(grey), append(t.stack, r)
	}
	t.set(r, s)
}

// scan blackens from each grey object that still has a count, and whitens the others.
func (t *trial) scan(start region.Ref) {
	for t.stack = append(t.stack, start); len(t.stack) > 0; {
		r := pop(&t.stack)
		switch s := t.state(r); {
		case s.colour() != grey:
		case s.count() > 0:
			t.scanBlack(r)
		default:
			t.set(r, s.painted(white))
			for child := range t.children(r) {
				t.stack = append(t.stack, child)
			}
		}
	}
}

// scanBlack restores the references of all that start reaches.
func (t *trial) scanBlack(start region.Ref) {
	restore := state(1)
	if t.world.Fault == NoRestore {
		restore = 0
	}
	for t.spreadBlack(start, t.state(start)); len(t.blackening) > 0; {
		for child := range t.children(pop(&t.blackening)) {
			t.spreadBlack(child, t.plus(t.state(child), restore))
		}
	}
}

func (t *trial) spreadBlack(r region.Ref, s state) {
	if colour := s.colour(); colour == grey || colour == white {
		s, t.blackening = s.painted(black), append(t.blackening, r)
	}
	t.set(r, s)
}

// collectWhite frees the white objects that start reaches. Their references are already
// subtracted. Unless this trial could have found a cycle there, the survivors that lost one are candidates.
func (t *trial) collectWhite(start region.Ref) {
	for t.stack = append(t.stack, start); len(t.stack) > 0; {
		r := pop(&t.stack)
		s := t.state(r)
		if s.colour() != white {
			if !t.cyclic && s.count() > 0 {
				t.settle(r, s, s)
			}
			continue
		}
		t.set(r, s.painted(black))
		for child := range t.children(r) {
			t.stack = append(t.stack, child)
		}
		if t.free(r); t.cyclic {
			t.tally.cycleObjects++
		} else {
			t.tally.released++
		}
	}
}

// Collects implements mutator.Tracer.
func (t *trial) Collects(region.Ref) bool { return true }

// Find implements mutator.Tracer.
func (t *trial) Find(r region.Ref) region.Ref {
	if t.state(r).colour() == white {
		return region.Nil
	}
	return r
}

// Retain implements mutator.Tracer.
func (t *trial) Retain(r region.Ref) region.Ref {
	t.scanBlack(r)
	return r
}

// Finish implements mutator.Tracer.
func (t *trial) Finish() {}
