package mutator

import (
	"fmt"
	"sync/atomic"
)

// MaxRoots is the depth of a mutator's root stack.
const MaxRoots = 4096

// Root is a place on a mutator's root stack: a local variable that the collector keeps up to date.
type Root struct{ place *Ref }

// Get returns the object.
func (r Root) Get() Ref { return *r.place }

// Set changes the object.
func (r Root) Set(obj Ref) { *r.place = obj }

// Push puts obj on the root stack.
func (m *Mutator) Push(obj Ref) Root {
	if uint(m.depth) >= MaxRoots {
		panic("the root stack is full: each Push needs a Pop")
	}
	place := &m.roots[m.depth]
	*place = obj
	m.depth++
	return Root{place}
}

// Pop removes the top of the root stack and returns its object.
func (m *Mutator) Pop() Ref {
	m.depth--
	return m.roots[m.depth]
}

// DropRoots empties the root stack.
func (m *Mutator) DropRoots() { m.depth = 0 }

// RootKind says what holds a root.
type RootKind int

// The kinds of root.
const (
	FrameRoot    RootKind = iota // A mutator's root stack.
	StaticRoot                   // A static field.
	ConstantRoot                 // A constant.
	NativeRoot                   // A handle held by native code.
	MonitorRoot                  // A held monitor.
	QueuedRoot                   // A reference or finalizable object that waits in a queue.
	RootKinds                    // The number of kinds.
)

func (k RootKind) String() string {
	return [...]string{"frame", "static", "constant", "native", "monitor", "queued"}[k]
}

// Handle is a root that all mutators can use.
type Handle struct {
	ref   Ref
	kind  RootKind
	index int
}

// NewHandle returns a handle that holds obj until it is released.
func (m *Mutator) NewHandle(kind RootKind, obj Ref) *Handle {
	w := m.world
	w.lock.Lock()
	defer w.lock.Unlock()
	h := &Handle{obj, kind, len(w.handles)}
	w.handles = append(w.handles, h)
	return h
}

// Release ends the life of a handle.
func (m *Mutator) Release(h *Handle) {
	w := m.world
	w.lock.Lock()
	defer w.lock.Unlock()
	last := len(w.handles) - 1
	if h.index > last || w.handles[h.index] != h {
		panic("a handle was released twice")
	}
	w.handles[h.index] = w.handles[last]
	w.handles[h.index].index = h.index
	w.handles = w.handles[:last]
}

// Get returns the object.
func (h *Handle) Get() Ref { return Ref(atomic.LoadUint32((*uint32)(&h.ref))) }

// Set changes the object.
func (h *Handle) Set(obj Ref) { atomic.StoreUint32((*uint32)(&h.ref), uint32(obj)) }

// RootID says which root a place is.
type RootID struct {
	Kind    RootKind
	Mutator int // Of a frame root.
	Index   int
}

func (id RootID) String() string {
	if id.Kind == FrameRoot {
		return fmt.Sprintf("root %d of mutator %d", id.Index, id.Mutator)
	}
	return fmt.Sprintf("%v root %d", id.Kind, id.Index)
}

// NamedRoots yields each root that is not nil, queued ones last. The world must be stopped.
func (w *World) NamedRoots(yield func(RootID, *Ref) bool) {
	for _, m := range w.All() {
		for i := range m.depth {
			if m.roots[i] != Nil && !yield(RootID{FrameRoot, m.id, i}, &m.roots[i]) {
				return
			}
		}
	}
	for i, h := range w.handles {
		if h.ref != Nil && !yield(RootID{Kind: h.kind, Index: i}, &h.ref) {
			return
		}
	}
	for _, q := range w.references.queues {
		for i := range q.waiting {
			if !yield(RootID{Kind: QueuedRoot, Index: i}, &q.waiting[i].obj) {
				return
			}
		}
	}
}

// Roots yields the place of each root that is not nil, for a collector to trace
// or update. The world must be stopped.
func (w *World) Roots(yield func(*Ref) bool) {
	var counts [RootKinds]int64
	for id, place := range w.NamedRoots {
		if counts[id.Kind]++; !yield(place) {
			return
		}
	}
	w.stop.collection.Roots = counts
}
