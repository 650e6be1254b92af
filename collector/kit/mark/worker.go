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
)

// Worker is one thread's part in a marking. A task is an object, or, with a
// number in its upper half, that chunk of an array which is already marked.
type Worker struct {
	*steal.Stack
	marker *Marker
	mem    region.Memory
	finger region.Ref // After an overflow, marked objects from here up need scanning again.
	far    int
	work   mutator.Work
	_      [64]byte
}

// Grey has r marked, if it is white.
func (w *Worker) Grey(r region.Ref) {
	if w.marker.White(r) {
		w.Far = append(w.Far, steal.Task(r))
	}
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
		shape := w.mem.Shape(r)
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
		if w.Len() == 0 && w.finger != region.Nil {
			w.rescan(steps)
		} else if w.More() {
			w.mark(steps, w.Alone() && !m.Shared)
		} else {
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

func (w *Worker) mark(steps int, alone bool) {
	m, mem := w.marker, w.mem
	objects, words := 0, region.Words(0)
	for ; steps > 0 && (len(w.Near) > 0 || w.fetch()); steps-- {
		task := w.Near[len(w.Near)-1]
		w.Near = w.Near[:len(w.Near)-1]
		r := region.Ref(task)
		if task>>32 != 0 {
			steps -= w.scanChunk(r, int(task>>32))
			continue
		}
		if !m.White(r) { // Also false if a pause has freed r since it was pushed.
			continue
		}
		shape := mem.Shape(r)
		size := mem.SizeOf(r, shape)
		if alone {
			m.Bits.Set(r.Extent(size))
		} else if !m.Bits.Claim(r.Extent(size)) {
			continue
		}
		objects, words = objects+1, words+size
		if shape.HasRefs() {
			steps -= w.scan(r, shape)
		}
	}
	w.work.Add(mutator.Work{Objects: int64(objects), Bytes: words.Bytes()})
	m.world.Machine.Work(sched.MarkObject, objects)
	m.world.Machine.Work(sched.FarVisit, w.far)
	w.far = 0
}

func (w *Worker) fetch() bool {
	var refs [steal.FetchBatch]region.Ref
	tasks := w.Fetch()
	for i, task := range tasks {
		refs[len(tasks)-1-i] = region.Ref(task) // In the order in which they will be popped.
	}
	w.mem.Prefetch(refs[:len(tasks)])
	w.far += len(tasks)
	return len(tasks) > 0
}

// scan greys the children of r, and returns how many further steps that was worth.
func (w *Worker) scan(r region.Ref, shape region.Shape) int {
	first, end := w.mem.Slots(r, shape)
	if end-first > chunk {
		w.Far = append(w.Far, 1<<32|steal.Task(r))
		end = first + chunk
	}
	return w.scanSlots(r, first, end)
}

func (w *Worker) scanChunk(array region.Ref, n int) int {
	first, end := array.Element(n*chunk), array.Element(w.mem.Length(array))
	if end-first > chunk {
		w.Far = append(w.Far, steal.Task(n+1)<<32|steal.Task(array))
		end = first + chunk
	}
	return w.scanSlots(array, first, end)
}

// GreyChild has a white object marked that holder refers to. One that lies near holder goes first.
func (w *Worker) GreyChild(holder, child region.Ref) {
	if child.Near(holder) {
		w.Near = append(w.Near, steal.Task(child))
	} else {
		w.Far = append(w.Far, steal.Task(child))
	}
}

func (w *Worker) scanSlots(holder region.Ref, first, end region.Addr) int {
	m := w.marker
	if m.Scan != nil {
		m.Scan(w, holder, first, end)
		return int(end-first) / 8
	}
	for a := first; a < end; a++ {
		if child := w.mem.Slot(a).Ref(); m.White(child) {
			w.GreyChild(holder, child)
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
		if r := region.Ref(task); task>>32 != 0 {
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
		if r == m.Bits.NextSet(rest) {
			shape := w.mem.Shape(r)
			w.scan(r, shape)
			w.finger = w.mem.After(r, shape)
		}
	}
}
