package mutator

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// trap stands before the barrier of a mutator whose fast paths are switched off.
// It does what they would, and reports the work, so a simulator can switch threads there.
type trap struct {
	Barrier
	m       *Mutator
	machine *sched.Machine
}

func (t *trap) Load(slot region.Addr) Ref {
	t.machine.Work(sched.Load, 1)
	if r := Ref(t.m.mem.Slot(slot) & t.m.uncolour); r < t.m.goodLimit {
		return r
	}
	t.machine.Work(sched.Barrier, 1)
	return t.Barrier.Load(slot)
}

func (t *trap) Store(holder Ref, slot region.Addr, value Ref) {
	if t.m.plain.Contains(holder) {
		t.machine.Work(sched.Store, 1)
		t.m.mem.SetSlot(slot, value.Slot()|t.m.colour)
		return
	}
	t.machine.Work(sched.Barrier, 1)
	t.Barrier.Store(holder, slot, value)
}

func (t *trap) CompareAndSwap(holder Ref, slot region.Addr, old, value Ref) bool {
	t.machine.Work(sched.Barrier, 1)
	return t.Barrier.CompareAndSwap(holder, slot, old, value)
}

// TrapPolls makes every mutator call f at each poll and allocation. Call it before Run.
func (w *World) TrapPolls(f func(*Mutator)) { w.atPoll = f }
