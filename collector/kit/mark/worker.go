package mark

import (
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const (
	// batch is the steps between looks at other workers and at the safepoint: some microseconds.
	batch = 256
	// chunk is how many elements of an array one task scans, so that others can take the rest.
	chunk = 256
	// smallSlots is the most references in an object whose children are marked depth-first.
	smallSlots = 16
	// fetched is set in a task whose object has been prefetched.
	fetched steal.Task = 1 << 32
)

// Worker is one thread's part in a marking. A task is an object, or, with a
// number from bit 33 up, that chunk of an array which is already marked.
type Worker struct {
	*steal.Stack
	marker  *Marker
	mem     region.Memory
	finger  region.Ref   // After an overflow, marked objects from here up need scanning again.
	last    region.Ref   // The object that it marked last.
	reach   region.Words // How far around a far object is prefetched.
	fetched [steal.FetchBatch]region.Ref
	far     int
	work    mutator.Work
	_       [64]byte
}

// Grey has r marked, if it is white.
func (w *Worker) Grey(r region.Ref) {
	if w.marker.White(r) {
		w.Reserve(1)
		w.Far = append(w.Far, steal.Task(r))
	}
}

// GreyChild has an object marked that holder, which is being scanned, refers to. The child nearest to it goes first.
func (w *Worker) GreyChild(holder, child region.Ref) {
	task := steal.Task(child)
	if last := len(w.Near) - 1; last >= 0 && region.Ref(w.Near[last]).Distance(holder) < child.Distance(holder) {
		task, w.Near[last] = w.Near[last], task
	}
	w.Near = append(w.Near, task)
}

// GreySlots greys what the slots refer to.
func (w *Worker) GreySlots(slots []region.Addr) {
	for _, a := range slots {
		w.Grey(w.mem.Slot(a).Ref())
	}
}

// GreyFrom treats as roots the objects that start in s, and returns where the last one ends.
func (w *Worker) GreyFrom(s region.Span, work *mutator.Work) region.Ref {
	r, objects := s.Start, 0
	for ; r < s.End; objects++ {
		shape := w.mem.AcquireShape(r)
		for a, end := w.mem.Slots(r, shape); a < end; a++ {
			w.Grey(w.mem.Slot(a).Ref())
		}
		r = w.mem.After(r, shape)
	}
	work.Add(mutator.Work{Objects: int64(objects), Bytes: region.Words(r - s.Start).Bytes()})
	w.marker.world.Machine.Work(sched.WalkObject, objects)
	return r
}

func (w *Worker) drain(stop func(batches int) bool) {
	m := w.marker
	machine := m.world.Machine
	steps := machine.Batch(batch)
	for batches := 1; ; batches++ {
		switch {
		case w.Len() == 0 && w.finger != region.Nil:
			w.rescan(steps)
		case w.More():
			w.mark(steps, w.Alone() && !m.Shared)
		default:
			return
		}
		if w.Len() > m.most {
			w.overflow()
		}
		if stop(batches) {
			m.pool.Halt()
			return
		}
	}
}

// mark takes tasks, and marks and scans each one's object if it is white. One that
// is neither prefetched nor near the last object waits for a batch.
func (w *Worker) mark(steps int, alone bool) {
	m, mem := w.marker, w.mem
	objects, words := 0, region.Words(0)
	var task steal.Task // The nearest child of the last object, if it had one.
	for ; steps > 0; steps-- {
		if task == 0 {
			if len(w.Near) == 0 && !w.fetch() {
				break
			}
			task, w.Near = w.Near[len(w.Near)-1], w.Near[:len(w.Near)-1]
		}
		r, state := region.Ref(task), task>>32
		task = 0
		switch {
		case state > fetched>>32:
			steps -= w.scanChunk(r, region.Addr(state/2))
			continue
		case !m.White(r): // Also if a pause has freed r since it was pushed.
			continue
		case state == 0 && r.Distance(w.last) > w.reach+region.SmallWords:
			w.Far = append(w.Far, steal.Task(r))
			continue
		}

		shape := region.Shape(mem.Header(r))
		size := mem.SizeOf(r, shape)
		if alone {
			m.Bits.Set(r.Extent(size))
		} else if !m.Bits.Claim(r.Extent(size)) {
			continue
		}
		objects, words, w.last = objects+1, words+size, r
		first, end := mem.Slots(r, shape)
		if end > first+smallSlots || m.Scan != nil {
			steps -= w.scanChunk(r, 0)
			continue
		}
		for a := first; a < end; a++ {
			if child := mem.Slot(a).Ref(); child != region.Nil {
				other := steal.Task(child)
				if task == 0 || child.Distance(r) < region.Ref(task).Distance(r) {
					task, other = other, task
				}
				if other != 0 {
					w.Near = append(w.Near, other)
				}
			}
		}
	}
	if task != 0 {
		w.Near = append(w.Near, task)
	}
	w.work.Add(mutator.Work{Objects: int64(objects), Bytes: words.Bytes()})
	w.reach = steal.Reach(w.reach, words, w.far)
	m.world.Machine.Work(sched.MarkObject, objects)
	m.world.Machine.Work(sched.FarVisit, w.far)
	w.far = 0
}

func (w *Worker) fetch() bool {
	tasks, refs := w.Fetch(), w.fetched[:0]
	for i := len(tasks) - 1; i >= 0; i-- { // In the order in which they will be popped.
		tasks[i] |= fetched
		refs = append(refs, region.Ref(tasks[i]))
	}
	w.mem.PrefetchAround(refs, w.reach, w.reach+3)
	w.far += len(tasks)
	return len(tasks) > 0
}

// scanChunk greys the children in the nth chunk of r, and returns how many further steps that was worth.
func (w *Worker) scanChunk(r region.Ref, n region.Addr) int {
	first, end := w.mem.Slots(r, w.mem.AcquireShape(r))
	if first += n * chunk; end > first+chunk {
		w.Far = append(w.Far, steal.Task(n+1)<<33|steal.Task(r))
		end = first + chunk
	}
	if scan := w.marker.Scan; scan != nil {
		scan(w, r, first, end)
	} else {
		for a := first; a < end; a++ {
			w.Grey(w.mem.Slot(a).Ref())
		}
	}
	return int(end-first) / 8
}

// overflow marks the objects on the stack without scanning them. A walk of the bitmap will do that.
func (w *Worker) overflow() {
	m := w.marker
	tasks := append(w.Far, w.Near...) //nolint:gocritic // Both stacks are rebuilt from it.
	w.Near, w.Far = w.Near[:0], tasks[:0]
	for _, task := range tasks {
		if r := region.Ref(task); task>>33 != 0 {
			w.Far = append(w.Far, task)
		} else if m.White(r) && m.Bits.Claim(r.Extent(w.mem.Size(r))) {
			w.work.Add(mutator.Work{Objects: 1, Bytes: w.mem.Size(r).Bytes()})
			w.lowerFinger(r)
		}
	}
	m.world.Count(Overflows, 1)
}

func (w *Worker) lowerFinger(r region.Ref) {
	if r != region.Nil && (w.finger == region.Nil || r < w.finger) {
		w.finger = r
	}
}

// rescan searches twice for each object. Another worker sets an object's bits a
// word at a time, so a single search could pass its start and land in its middle.
func (w *Worker) rescan(steps int) {
	m := w.marker
	m.world.Machine.Work(sched.WalkObject, steps)
	for ; steps > 0 && w.Len() <= m.most/2; steps-- {
		rest := region.Span{Start: w.finger, End: m.world.Arena.End}
		r := m.Bits.NextSet(rest)
		if r == rest.End {
			w.finger = region.Nil
			return
		}
		if region.Fence(); r == m.Bits.NextSet(rest) {
			w.scanChunk(r, 0)
			w.finger = w.mem.After(r, w.mem.Shape(r))
		}
	}
}
