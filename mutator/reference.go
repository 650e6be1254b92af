package mutator

import (
	"time"

	"github.com/gcrig/gcrig/sched"
)

// Strength says how firmly a reference object holds its referent.
type Strength uint8

// The strengths, in the order in which a collection deals with them.
const (
	unused  Strength = iota
	Soft             // Cleared when it has gone unused for long, or memory runs out.
	Weak             // Cleared when nothing stronger reaches the referent.
	final            // An object's registration for finalizing.
	Phantom          // Cleared when the referent is dead and finalized. It cannot be read.
)

// references keeps referents in a table outside the heap; a reference object
// holds only its index there. So no tracing loop needs to know of them.
type references struct {
	lock       *sched.Mutex
	class      *Class
	index      IntField
	table      []reference
	free       []int32
	queues     []*Queue
	finalizers *Queue
	softPolicy softPolicy
}

type reference struct {
	strength Strength
	obj      Ref // Nil if final.
	referent Ref // Nil once cleared.
	due      bool
	queue    *Queue
	finalize Finalizer
	used     time.Duration // The soft clock when it was last read.
}

func (r *references) init(w *World) {
	r.lock = w.Machine.NewMutex("the reference table")
	r.class = w.Define("Reference", Layout{Ints: 1})
	r.index = r.class.Int(0)
	r.softPolicy = softPolicy{perMiB: time.Duration(softRefPolicy.In(w.Options)) * time.Millisecond}
}

// add needs the lock.
func (r *references) add(entry reference) int32 {
	entry.used = r.softPolicy.clock
	if last := len(r.free) - 1; last >= 0 {
		i := r.free[last]
		r.free, r.table[i] = r.free[:last], entry
		return i
	}
	r.table = append(r.table, entry)
	return int32(len(r.table) - 1)
}

// NewReference allocates a reference object. Once the collector has cleared it,
// it joins queue, which may be nil, provided that it is itself still reachable.
func (m *Mutator) NewReference(strength Strength, referent Ref, queue *Queue) Ref {
	r := &m.world.references
	m.Push(referent)
	obj := m.New(r.class)
	r.lock.Lock()
	defer r.lock.Unlock()
	m.SetInt(obj, r.index, r.add(reference{strength: strength, obj: obj, referent: m.Pop(), queue: queue}))
	return obj
}

func (m *Mutator) entry(obj Ref) *reference {
	r := &m.world.references
	if i := int(m.Int(obj, r.index)); m.mem.Shape(obj) == r.class.Shape() && r.table[i].obj == obj {
		return &r.table[i]
	}
	panic("not a reference object")
}

// Referent returns what a soft or weak reference holds, or Nil if it has been cleared.
func (m *Mutator) Referent(obj Ref) Ref {
	r := &m.world.references
	r.lock.Lock()
	entry := m.entry(obj)
	entry.used = r.softPolicy.clock
	referent, strength := entry.referent, entry.strength
	r.lock.Unlock()
	if referent == Nil || strength == Phantom {
		return Nil
	}
	if m.world.Fault != NoKeepAlive {
		m.barrier.KeepAlive(referent)
	}
	return referent
}

// Cleared reports whether a reference has been cleared, and keeps nothing alive.
func (m *Mutator) Cleared(obj Ref) bool {
	r := &m.world.references
	r.lock.Lock()
	defer r.lock.Unlock()
	return m.entry(obj).referent == Nil
}

// WeakRoots yields every place in the reference table that is not nil. After
// ProcessReferences all hold live objects, and a compactor must update them.
func (w *World) WeakRoots(yield func(*Ref) bool) {
	for i := range w.references.table {
		entry := &w.references.table[i]
		if entry.obj != Nil && !yield(&entry.obj) || entry.referent != Nil && !yield(&entry.referent) {
			return
		}
	}
}
