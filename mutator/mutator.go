// Package mutator is the program's side of the heap: the [Mutator], which
// allocates, loads and stores; the [World], which stops mutators and keeps the
// timeline; and [Collector], the interface that a collector implements.
//
// # Stale references
//
// Objects move. A Ref in a Go variable is stale after any call that can stop at
// a safepoint: an allocation, Poll, Block, Copy or Collect. Keep what must last
// in a [Root] or [Handle], and get it again afterwards:
//
//	m.Store(list.Get(), next, m.New(cell)) // Wrong: Get runs before New.
//	m.NewInto(list, next, cell)            // Right.
//
// The verifier's moving mode makes every such mistake fail at once.
package mutator

import (
	"fmt"
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// The vocabulary of package region that a workload needs.
type (
	// Ref refers to an object.
	Ref = region.Ref
	// Field numbers the reference fields of an instance, from 0.
	Field = region.Field
)

// Nil refers to no object.
const Nil = region.Nil

// Mutator is one thread's access to the heap. It is one concrete type, so that
// its fast paths inline. They compare against fields that the collector sets,
// and only slow paths go through an interface.
//
// A direct call would break the inliner's budget, and a call through a parameter
// does not: that is why each fast path takes its slow path as an argument.
type Mutator struct {
	mem        region.Memory
	top        Ref         // Where the next object goes.
	limit      uint32      // Atomic. The end of the zeroed buffer, or 0 to force the slow path.
	plainStart Ref         // Stores into objects from here...
	plainWords Ref         // ...and for this many words need no barrier.
	colour     region.Slot // The good colour, which stores add and loads remove.
	uncolour   region.Slot // Its complement.
	loadLimit  Ref         // A loaded value from here up has a bad colour.
	armed      uint32      // Atomic. Polls take the slow path.
	depth      int         // Of the root stack.
	barrier    Barrier

	world      *World
	id         int
	plain      region.Span // As the collector set it; the fast path has none if trapped.
	goodLimit  Ref         // Likewise for loadLimit.
	trapped    bool        // Every operation takes its slow path.
	collecting bool        // Its time is on the collector's account.
	buffer     buffer
	owner      *sched.Mutex // Held by the mutator while it runs, or by a thread that acts for it.
	request    atomic.Pointer[func(*Mutator)]
	finished   atomic.Bool
	requests   requestLog
	locals     *locals
	roots      [MaxRoots]Ref
}

type (
	slowLoad  = func(*Mutator, region.Addr) Ref
	slowStore = func(*Mutator, Ref, region.Addr, Ref)
)

// World returns the world that m lives in.
func (m *Mutator) World() *World { return m.world }

// ID numbers the mutators of a world from 0.
func (m *Mutator) ID() int { return m.id }

// Load reads a reference field of obj.
func (m *Mutator) Load(obj Ref, f Field) Ref { return m.load(obj.Field(f), loadSlow) }

func (m *Mutator) load(slot region.Addr, slow slowLoad) Ref {
	if r := Ref(m.mem.Slot(slot) & m.uncolour); r < m.loadLimit {
		return r
	}
	return slow(m, slot)
}

func loadSlow(m *Mutator, slot region.Addr) Ref { return m.barrier.Load(slot) }

// Store writes a reference field of obj.
func (m *Mutator) Store(obj Ref, f Field, value Ref) { m.store(obj, obj.Field(f), value, storeSlow) }

func (m *Mutator) store(obj Ref, slot region.Addr, value Ref, slow slowStore) {
	if obj-m.plainStart < m.plainWords {
		m.mem.SetSlot(slot, region.Slot(value)|m.colour)
	} else {
		slow(m, obj, slot, value)
	}
}

func storeSlow(m *Mutator, obj Ref, slot region.Addr, value Ref) { m.barrier.Store(obj, slot, value) }

// CompareAndSwap writes a reference field of obj if it holds old, and reports whether it did.
func (m *Mutator) CompareAndSwap(obj Ref, f Field, old, value Ref) bool {
	return m.barrier.CompareAndSwap(obj, obj.Field(f), old, value)
}

// Long reads a 64-bit field of obj.
func (m *Mutator) Long(obj Ref, f LongField) int64 { return *m.mem.Long(obj, int(f)) }

// SetLong writes a 64-bit field of obj.
func (m *Mutator) SetLong(obj Ref, f LongField, value int64) { *m.mem.Long(obj, int(f)) = value }

// Int reads a 32-bit field of obj.
func (m *Mutator) Int(obj Ref, f IntField) int32 { return *m.mem.Int(obj, int(f)) }

// SetInt writes a 32-bit field of obj.
func (m *Mutator) SetInt(obj Ref, f IntField, value int32) { *m.mem.Int(obj, int(f)) = value }

// ClassOf returns the class of obj.
func (m *Mutator) ClassOf(obj Ref) *Class { return m.world.Class(m.mem.Shape(obj).Class()) }

// Collect asks for a collection, as System.gc does.
func (m *Mutator) Collect() {
	if !m.world.disableExplicit {
		m.world.collector.Collect(m, SystemGC)
	}
}

// AllowPlainStores lets stores into the objects of s skip the barrier. Like
// SetColour, it is for the collector, on m's thread or while m is stopped.
func (m *Mutator) AllowPlainStores(s region.Span) {
	m.plain = s
	if !m.trapped {
		m.plainStart, m.plainWords = s.Start, Ref(s.Words())
	}
}

// SetColour makes plain stores add the colour bits good. A load that finds any
// other colour bit goes to the barrier.
func (m *Mutator) SetColour(good region.Slot) { m.setColour(good, 1<<region.ColourShift) }

func (m *Mutator) setColour(good region.Slot, limit Ref) {
	m.colour, m.uncolour, m.goodLimit = good, ^good, limit
	if !m.trapped {
		m.loadLimit = limit
	}
}

func (m *Mutator) String() string { return fmt.Sprintf("mutator %d", m.id) }
