package mutator

import (
	"github.com/gcrig/gcrig/region"
)

// Collector is what a garbage collector implements.
type Collector interface {
	// Attach returns the barrier of a new mutator, and sets its fast paths.
	Attach(m *Mutator) Barrier
	// Allocate finds room for an object that does not fit m's buffer, collecting
	// if it must. It returns the object as req.Format leaves it, or Nil if the heap
	// is exhausted, and passes no safepoint once it has the room.
	Allocate(m *Mutator, req Request) Ref
	// Collect collects the whole heap, and returns when that is done. For the cause
	// LastDitch it frees all that can be freed.
	Collect(m *Mutator, cause Cause)
	// Spaces describes the parts of the heap. The world must be stopped.
	Spaces() []Space
}

// Space is a part of the heap, such as eden.
type Space struct {
	Name           string
	Used, Capacity region.Bytes
}

// Barrier is one mutator's slow paths. None of them may stop at a safepoint.
type Barrier interface {
	// Load reads a slot that has a bad colour.
	Load(slot region.Addr) Ref
	// Store writes a slot of an object outside the range of plain stores.
	// Array copy and clone use it too.
	Store(holder Ref, slot region.Addr, value Ref)
	// CompareAndSwap writes a slot of any object, if it refers to old.
	CompareAndSwap(holder Ref, slot region.Addr, old, value Ref) bool
	// KeepAlive is told of an object that the mutator has read from a weak place.
	KeepAlive(obj Ref)
}

// NoBarrier is the Barrier that records nothing. Others embed it.
type NoBarrier struct{ region.Memory }

// Load implements Barrier.
func (b NoBarrier) Load(slot region.Addr) Ref { return b.Slot(slot).Ref() }

// Store implements Barrier.
func (b NoBarrier) Store(_ Ref, slot region.Addr, value Ref) { b.SetSlot(slot, value.Slot()) }

// CompareAndSwap implements Barrier.
func (b NoBarrier) CompareAndSwap(_ Ref, slot region.Addr, old, value Ref) bool {
	return b.SwapSlot(slot, old.Slot(), value.Slot())
}

// KeepAlive implements Barrier.
func (NoBarrier) KeepAlive(Ref) {}

// Decoder is a Collector that colours its slots. The verifier reads through it.
type Decoder interface {
	// Decode returns the present place of what a slot refers to, and changes nothing.
	Decode(region.Slot) Ref
}

// Accountant is a Collector that keeps metadata outside the arena's side tables.
type Accountant interface {
	// MetadataBytes returns the most that it has held.
	MetadataBytes() region.Bytes
}

// Edge is a reference from one object to another.
type Edge struct {
	Holder Ref
	Slot   region.Addr
	Target Ref
}

// Checker checks a collector's work. The default one does nothing.
type Checker interface {
	// BeforeCollection and AfterCollection bracket each collection in a pause.
	BeforeCollection()
	AfterCollection()
	// Require adds an invariant that every reachable edge keeps at both those times.
	Require(invariant string, holds func(Edge) bool)
	// Marked checks that live is true of every reachable object. A collector
	// calls it in the pause that ends marking, after ProcessReferences.
	Marked(live func(Ref) bool)
	// Freed is told of memory that holds no object any more, and may overwrite it.
	Freed(region.Span)
}

type noChecker struct{}

func (noChecker) BeforeCollection()               {}
func (noChecker) AfterCollection()                {}
func (noChecker) Require(string, func(Edge) bool) {}
func (noChecker) Marked(func(Ref) bool)           {}
func (noChecker) Freed(region.Span)               {}

// Fault is a known bug that can be put back, to teach and to prove the checkers.
type Fault struct {
	Name   string
	Effect string
}

// The faults that lie in the mutator's own code.
var (
	RawCopy     = &Fault{"raw-copy", "array copy and clone move references with no barrier"}
	NoKeepAlive = &Fault{"no-keep-alive", "reading a weak reference tells the marker nothing"}
)
