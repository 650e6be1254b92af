// Package mark finds live objects, in a pause or beside the mutators, with any
// number of workers.
//
// An object is grey while a stack holds it, and is marked only when it is popped
// and scanned: by then its header has been prefetched (Garner et al., ISMM 2007).
package mark

import (
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// StackSize bounds the memory of marking.
var StackSize = option.Int("MarkStackSize", 4<<20, 2, 1<<30, "Entries in a worker's mark stack; on overflow the bitmap is walked again")

// Overflows is the counter of full mark stacks.
const Overflows = "mark-stack-overflow"

// Scope says which objects a marking decides on: those below the limit of their
// region. Others count as live, and are not traced.
type Scope struct {
	Grid   region.Grid
	Limits []region.Ref
}

// Below returns the scope of all objects below limit.
func Below(limit region.Ref) Scope { return Scope{region.WholeArena, []region.Ref{limit}} }

// Has reports whether r is in the scope. Nil is not.
func (s *Scope) Has(r region.Ref) bool {
	i := s.Grid.Index(r)
	return i < uint(len(s.Limits)) && r < s.Limits[i]
}

// Marker marks the objects of a scope in a bitmap. It is a mutator.Tracer.
type Marker struct {
	Scope
	Bits region.Bitmap
	// Shared says that threads other than its workers set bits meanwhile.
	Shared bool
	// Scan, if set, reads the slots of each marked object in the worker's stead, and
	// passes their white targets to GreyChild. It is for slots that have colours.
	Scan func(w *Worker, holder region.Ref, first, end region.Addr)

	world   *mutator.World
	gang    *sched.Gang // For pauses.
	pool    *steal.Pool
	workers []*Worker
	most    int // Tasks on a stack.
}

// New returns a marker that works with gang in pauses, and has stacks for at least workers.
func New(w *mutator.World, bits region.Bitmap, scope Scope, gang *sched.Gang, workers int) *Marker {
	workers = max(workers, gang.Size())
	m := &Marker{Scope: scope, Bits: bits, world: w, gang: gang, pool: steal.NewPool(w.Machine, workers), most: StackSize.In(w.Options)}
	for i := range workers {
		m.workers = append(m.workers, &Worker{marker: m, Stack: m.pool.Stack(i), mem: w.Arena.Memory})
	}
	return m
}

// Worker returns the ith worker, to hand objects to.
func (m *Marker) Worker(i int) *Worker { return m.workers[i] }

// White reports whether r is in the scope and not yet marked.
func (m *Marker) White(r region.Ref) bool { return m.Has(r) && !m.Bits.Get(r) }

// Live reports whether r is marked, or counts as live.
func (m *Marker) Live(r region.Ref) bool { return !m.White(r) }

// Grey has r marked by a later Drain or Step. No worker may be running.
func (m *Marker) Grey(r region.Ref) { m.workers[0].Grey(r) }

// GreyRoots greys what the roots refer to. The world must be stopped.
func (m *Marker) GreyRoots() (work mutator.Work) {
	for root := range m.world.Roots {
		m.Grey(*root)
		work.Objects++
	}
	return work
}

// Drain marks all that grey objects reach.
func (m *Marker) Drain() mutator.Work { return m.run(m.gang, func(int) bool { return false }) }

// sliceBatches is how long a Step lasts at most: some milliseconds.
const sliceBatches = 1024

// Step marks beside the mutators, until a pause is waiting or a time slice ends.
// It reports whether no grey object is left.
func (m *Marker) Step(b *mutator.Background, gang *sched.Gang, work *mutator.Work) bool {
	if m.Done() {
		return true
	}
	slice := m.world.Machine.Batch(sliceBatches)
	work.Add(m.run(gang, func(batches int) bool { return batches >= slice || b.Interrupted() }))
	return m.Done()
}

// Done reports whether no grey object is left. No worker may be running.
func (m *Marker) Done() bool { return m.pool.Empty() && m.workers[0].finger == region.Nil }

func (m *Marker) run(gang *sched.Gang, stop func(batches int) bool) (work mutator.Work) {
	if m.Done() {
		return work
	}
	m.pool.Run(gang, func(i int) { m.workers[i].drain(stop) })
	for _, w := range m.workers {
		work.Add(w.work)
		finger := w.finger
		w.work, w.finger = mutator.Work{}, region.Nil
		m.workers[0].lowerFinger(finger)
	}
	return work
}

// Conclude ends a marking, in a pause: it drains, deals with references, and has the marks checked.
func (m *Marker) Conclude(clearSoft bool) {
	m.world.Phase("mark", m.Drain)
	m.world.ProcessReferences(m, clearSoft)
	m.world.Check.Marked(m.Live)
}

// Abandon forgets all grey objects.
func (m *Marker) Abandon() {
	m.pool.Clear()
	m.workers[0].finger = region.Nil
}

// Collects implements mutator.Tracer.
func (m *Marker) Collects(region.Ref) bool { return true }

// Find implements mutator.Tracer.
func (m *Marker) Find(r region.Ref) region.Ref {
	if m.White(r) {
		return region.Nil
	}
	return r
}

// Retain implements mutator.Tracer.
func (m *Marker) Retain(r region.Ref) region.Ref {
	m.Grey(r)
	return r
}

// Finish implements mutator.Tracer.
func (m *Marker) Finish() { m.Drain() }

// clearWords is how much of the heap has its marks cleared in one step: 64 KiB of bitmap.
const clearWords = 512 << 10

// Clear clears the marks of s.
func (m *Marker) Clear(s region.Span) {
	m.Bits.Clear(s)
	m.world.Machine.Work(sched.TableWord, int(s.Words()/region.BitmapWords))
}

// ClearConcurrently clears the marks of s, as a phase of b's cycle.
func (m *Marker) ClearConcurrently(b *mutator.Background, phase string, s region.Span) bool {
	return b.Phase(phase, func(*mutator.Work) bool {
		var piece region.Span
		piece, s = s.Cut(clearWords)
		m.Clear(piece)
		return s.Empty()
	})
}
