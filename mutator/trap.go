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
	recent  []uint32 // The lines that it has loaded from, direct-mapped. Nil if time is not modelled.
}

// A mutator counts as being near the last MiB of 128-byte lines that it has loaded from.
const (
	lineSlots   = 32
	recentLines = 8192
)

func newTrap(m *Mutator) *trap {
	t := &trap{Barrier: m.barrier, m: m, machine: m.world.Machine}
	if t.machine.Simulated() && !t.machine.Exploring() {
		t.recent = make([]uint32, recentLines)
	}
	return t
}

// loadKind says whether a load is far. One beside a recent line is not, since processors prefetch a run of them.
func (t *trap) loadKind(slot region.Addr) sched.Op {
	line := uint32(slot / lineSlots)
	if t.recent == nil || t.recent[line%recentLines] == line {
		return sched.Load
	}
	t.recent[line%recentLines] = line
	if t.recent[(line-1)%recentLines] == line-1 || t.recent[(line+1)%recentLines] == line+1 {
		return sched.Load
	}
	return sched.FarLoad
}

func (t *trap) Load(slot region.Addr) Ref {
	t.machine.Work(t.loadKind(slot), 1)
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
