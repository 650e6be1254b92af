package mutator

import (
	"time"

	"github.com/gcrig/gcrig/sched"
)

// Strength says how firmly a reference object holds its referent.
type Strength uint8

// The strengths, in the order in which a collection deals with them.
const (
	Soft     Strength = iota + 1 // Cleared when it has gone unused for long, or memory runs out.
	Weak                         // Cleared when nothing stronger reaches the referent.
	final                        // An object's registration for finalizing.
	Phantom                      // Cleared when the referent is dead and finalized. It cannot be read.
	interned                     // A string's place in the string table.
	loaded                       // A class loader's hold on its metadata.
)

// references keeps referents in a table outside the heap; a reference object
// holds only its index there. So no tracing loop needs to know of them. An entry
// goes when it is cleared.
type references struct {
	lock       *sched.Mutex // Guards all of this, and the metaspace, between pauses.
	class      *Class
	index      IntField
	table      []reference
	free       []entryIndex
	inUse      []entryIndex
	mature     int          // So many of inUse are known to hold no young object.
	undecided  []entryIndex // Scratch.
	queues     []*Queue
	finalizers *Queue
	strings    stringTable
	softPolicy softPolicy
}

// entryIndex is a place in the table. Place 0 stays empty, and stands for none.
type entryIndex int32

type reference struct {
	strength  Strength
	due       bool // The collection in progress has found the referent dead.
	unreached bool // It has not reached the reference object, unless through a finalizable one.
	obj       Ref  // The reference object, if there is one.
	referent  Ref
	sameHash  entryIndex // The next interned string with this hash.
	hash      uint64
	queue     *Queue
	finalize  Finalizer
	loader    *loaderData
	used      time.Duration // The soft clock when it was last read.
}

func (r *references) init(w *World) {
	r.lock = w.Machine.NewMutex("the reference table")
	r.class = w.Define("Reference", Layout{Ints: 1})
	r.index = r.class.Int(0)
	r.table = make([]reference, 1)
	r.strings = newStringTable()
	r.softPolicy.perMiB = time.Duration(softRefPolicy.In(w.Options)) * time.Millisecond
}

// add needs the lock.
func (r *references) add(entry reference) entryIndex {
	entry.used = r.softPolicy.clock
	i := entryIndex(len(r.table))
	if last := len(r.free) - 1; last >= 0 {
		i, r.free = r.free[last], r.free[:last]
		r.table[i] = entry
	} else {
		r.table = append(r.table, entry)
	}
	r.inUse = append(r.inUse, i)
	return i
}

// NewReference allocates a reference object. Once the collector has cleared it,
// it joins queue, which may be nil, provided that it is itself still reachable.
func (m *Mutator) NewReference(strength Strength, referent Ref, queue *Queue) Ref {
	if strength != Soft && strength != Weak && strength != Phantom {
		panic("a reference is Soft, Weak or Phantom")
	}
	r := &m.world.references
	m.Push(referent)
	obj := m.New(r.class)
	if referent = m.Pop(); referent != Nil {
		r.lock.Lock()
		defer r.lock.Unlock()
		m.SetInt(obj, r.index, int32(r.add(reference{strength: strength, obj: obj, referent: referent, queue: queue})))
	}
	return obj
}

// read returns the referent and strength of a reference object, or zeros if it has been cleared.
func (m *Mutator) read(obj Ref, use bool) (Ref, Strength) {
	r := &m.world.references
	if m.mem.Shape(obj) != r.class.Shape() {
		panic("not a reference object")
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	entry := &r.table[m.Int(obj, r.index)]
	if entry.obj != obj {
		return Nil, 0
	}
	if use {
		entry.used = r.softPolicy.clock
	}
	return entry.referent, entry.strength
}

// Referent returns what a soft or weak reference holds, or Nil if it has been cleared.
func (m *Mutator) Referent(obj Ref) Ref {
	referent, strength := m.read(obj, true)
	if referent == Nil || strength == Phantom {
		return Nil
	}
	return m.keepAlive(referent)
}

// keepAlive tells the collector of an object that was read from the table. A
// snapshot marker would otherwise miss it when it is stored in a black object.
func (m *Mutator) keepAlive(obj Ref) Ref {
	if m.world.Fault != NoKeepAlive {
		m.barrier.KeepAlive(obj)
	}
	return obj
}

// Cleared reports whether a reference has been cleared, and keeps nothing alive.
func (m *Mutator) Cleared(obj Ref) bool {
	referent, _ := m.read(obj, false)
	return referent == Nil
}

// WeakRoots yields every place in the reference table that is not nil. After
// ProcessReferences all hold live objects, and a compactor must update them.
func (w *World) WeakRoots(yield func(*Ref) bool) {
	for _, i := range w.references.inUse {
		entry := &w.references.table[i]
		if entry.obj != Nil && !yield(&entry.obj) || !yield(&entry.referent) {
			return
		}
	}
}
