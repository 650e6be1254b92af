package mutator

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/sched"
)

// Queue receives reference objects that the collector has cleared.
type Queue struct {
	waiting        []queued
	added, handled atomic.Int64
	changed        *sched.Signal
}

type queued struct {
	obj      Ref
	finalize Finalizer
}

// NewQueue returns an empty queue, which lasts as long as the world.
func (m *Mutator) NewQueue() *Queue {
	r := &m.world.references
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.newQueue(m.world.Machine)
}

func (r *references) newQueue(machine *sched.Machine) *Queue {
	q := &Queue{changed: machine.NewSignal("a reference queue")}
	r.queues = append(r.queues, q)
	return q
}

func (q *Queue) add(item queued) {
	q.waiting = append(q.waiting, item)
	q.added.Add(1)
}

func (m *Mutator) take(q *Queue) (item queued) {
	r := &m.world.references
	r.lock.Lock()
	defer r.lock.Unlock()
	if len(q.waiting) > 0 {
		item, q.waiting = q.waiting[0], q.waiting[1:]
	}
	return item
}

// Dequeue removes the oldest reference object from q, or returns Nil.
func (m *Mutator) Dequeue(q *Queue) Ref { return m.take(q).obj }

// Finalizer is a finalize method. It runs on the finalizer thread, and may resurrect obj.
type Finalizer func(m *Mutator, obj Ref)

// Finalize has f called once, after obj has become unreachable. Until then obj,
// and all that it reaches, stay in the heap.
func (m *Mutator) Finalize(obj Ref, f Finalizer) {
	r := &m.world.references
	r.lock.Lock()
	first := r.finalizers == nil
	if first {
		r.finalizers = r.newQueue(m.world.Machine)
	}
	q := r.finalizers
	r.add(reference{strength: final, referent: obj, queue: q, finalize: f})
	r.lock.Unlock()
	if first {
		m.Spawn(func(m *Mutator) { m.runFinalizers(q) })
	}
}

func (m *Mutator) runFinalizers(q *Queue) {
	for {
		m.Poll()
		if q.handled.Load() == q.added.Load() {
			m.Block(func() { q.changed.Await(func() bool { return q.handled.Load() < q.added.Load() }) })
		}
		item := m.take(q)
		_ = m.Try(func() { item.finalize(m, item.obj) }) // As in Java, a finalizer's error is dropped.
		m.DropRoots()
		q.handled.Add(1)
		q.changed.Notify()
	}
}

// AwaitFinalizers waits until all finalizers that are due have run. It is a safepoint.
func (m *Mutator) AwaitFinalizers() {
	r := &m.world.references
	r.lock.Lock()
	q := r.finalizers
	r.lock.Unlock()
	if q != nil {
		due := q.added.Load()
		m.Block(func() { q.changed.Await(func() bool { return q.handled.Load() >= due }) })
	}
}
