package evacuate

import (
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

const (
	// batch is the steps between looks at other workers: some microseconds.
	batch = 256
	// chunk is how many elements of an array one task scans, so that others can take the rest.
	chunk = 256
	// smallWords is a size below which a failed allocation shows that a destination is full.
	smallWords = 32
)

// A task is the place of a slot that leads into a condemned region, or else an
// array in its lower half and the number of a chunk in its upper.
const (
	arrayTask steal.Task = 1 << 63
	oldHolder steal.Task = 1 << 62 // The slot or array is in the old space.
	taskBits             = oldHolder - 1
)

type worker struct {
	*steal.Stack
	mem           region.Memory
	grid          region.Grid
	flags         []Flag
	survivor, old region.Span // The unused parts of its buffers.
	threshold     uint32
	alone         bool
	exploring     bool
	leastOld      region.Words
	offsets       remset.Offsets
	cards         remset.CardTable
	promoted      steal.Task // What tasks in promoted objects carry: oldHolder.
	objects, far  int        // Since the last report.
	words         region.Words
	ages          predict.Ages // Promoted words are counted as age 0.
	byRegion      []region.Words
	failed        []region.Ref
	slots         []region.Addr
	work          mutator.Work
	e             *Evacuator
	index         int
	_             [64]byte
}

func newWorker(e *Evacuator, index int) *worker {
	w := &worker{
		Stack: e.pool.Stack(index), mem: e.world.Arena.Memory, grid: e.Grid, flags: e.Flags,
		exploring: e.world.Machine.Exploring(), leastOld: e.LeastOld, offsets: e.Offsets, e: e, index: index,
	}
	if e.Cards != nil && e.world.Fault != NoPromotionCard {
		w.promoted = oldHolder
	}
	if e.ByRegion {
		w.byRegion = make([]region.Words, len(e.Flags), len(e.Flags)+16)
	}
	return w
}

func (w *worker) drain() {
	steps := w.e.world.Machine.Batch(batch)
	for w.More() {
		w.alone = w.Alone()
		w.update(steps)
		w.report()
	}
}

func (w *worker) report() {
	machine := w.e.world.Machine
	w.work.Add(mutator.Work{Objects: int64(w.objects), Bytes: w.words.Bytes()})
	machine.Work(sched.CopyObject, w.objects)
	machine.Work(sched.CopyWord, int(w.words))
	machine.Work(sched.FarVisit, w.far)
	w.objects, w.words, w.far = 0, 0, 0
}

// update makes slots refer to the copies of their objects.
func (w *worker) update(steps int) {
	for ; steps > 0 && (len(w.Near) > 0 || w.fetch()); steps-- {
		task := w.Near[len(w.Near)-1]
		w.Near = w.Near[:len(w.Near)-1]
		if task&arrayTask != 0 {
			w.scanChunk(task)
			continue
		}
		slot := region.Addr(task & taskBits)
		to := w.forward(w.mem.Slot(slot).Ref())
		w.mem.SetSlot(slot, to.Slot())
		if task&oldHolder != 0 && w.flags[w.grid.Index(to)]&Young != 0 {
			w.cards.Mark(slot, remset.Seen)
		}
	}
}

func (w *worker) fetch() bool {
	var refs [steal.FetchBatch]region.Ref
	tasks := w.Fetch()
	for i, task := range tasks {
		if task&arrayTask == 0 {
			refs[len(tasks)-1-i] = w.mem.Slot(region.Addr(task & taskBits)).Ref() // In the order in which they will be popped.
		}
	}
	w.mem.Prefetch(refs[:len(tasks)])
	w.far += len(tasks)
	return len(tasks) > 0
}

// forward returns the copy of an object, and makes it if no worker has.
func (w *worker) forward(from region.Ref) region.Ref {
	mem := w.mem
	header := mem.Header(from)
	if header.Forwarded() {
		return header.Forwardee()
	}
	shape := region.Shape(header)
	size := mem.SizeOf(from, shape)

	age, buffer, room, holder := header.State()+1, &w.survivor, size, steal.Task(0)
	if age > w.threshold {
		age, buffer, room, holder = 0, &w.old, max(size, w.leastOld), w.promoted
	}
	var spare region.Span
	if buffer.Words() < room {
		if buffer = w.refill(size, &age, &spare); buffer == nil {
			return w.fail(from, header)
		}
		if age == 0 {
			room, holder = max(size, w.leastOld), w.promoted
		}
	}

	to := buffer.Start
	if w.alone {
		mem.SetHeader(from, header.ForwardedTo(to))
	} else if !w.claim(from, header, to) {
		w.discard(spare, age)
		return mem.Header(from).Forwardee()
	}
	if size <= region.SmallWords && buffer.Words() >= region.SmallWords {
		mem.CopySmall(to, from)
	} else {
		mem.Copy(to, from, size)
	}
	mem.SetHeader(to, shape.Header(age))
	buffer.Start = to.Plus(room)
	if age == 0 && (room != size || (to-1)^(buffer.Start-1) >= remset.CardWords) {
		w.settle(to, size, room)
	}

	w.objects++
	w.words += size
	w.ages[age%predict.AgeLimit] += size
	if i := w.grid.Index(from); i < uint(len(w.byRegion)) {
		w.byRegion[i] += size
	}
	if shape.HasRefs() {
		w.scan(to, from, shape, holder)
	}
	return to
}

// claim decides which worker copies an object. The CAS must expect the header that
// was seen not to be forwarded. With a fresh one, both workers would win:
//
//	worker 1: not forwarded                  read header, CAS
//	worker 2: not forwarded, read header, CAS
func (w *worker) claim(from region.Ref, header region.Header, to region.Ref) bool {
	if w.exploring {
		w.e.world.Machine.Point("claim")
		if w.e.world.Fault == ForwardTwice {
			header = w.mem.Header(from)
		}
	}
	return w.mem.SwapHeader(from, header, header.ForwardedTo(to))
}

// settle pads an object that has entered the old space, and records it in the offset table.
func (w *worker) settle(r region.Ref, size, room region.Words) {
	if w.offsets != nil {
		w.offsets.Record(r.Extent(size))
		pad := r.Plus(size).Extent(room - size)
		w.mem.Fill(pad)
		w.offsets.Record(pad)
	}
}

// refill finds room for an object when its buffer has none, promoting it if it must.
// The room is a new buffer, or spare if it is for that object alone.
func (w *worker) refill(size region.Words, age *uint32, spare *region.Span) *region.Span {
	if *age != 0 {
		if *spare = w.e.Survivor.Refill(w.index, &w.survivor, size); !spare.Empty() {
			return spare
		}
		if w.survivor.Words() >= size {
			return &w.survivor
		}
		if *age = 0; size < smallWords {
			w.threshold = 0
		}
	}
	// After one failure the collection is lost, and asking again would only be slow.
	if size = max(size, w.leastOld); w.old.Words() < size && len(w.failed) == 0 {
		if *spare = w.e.Old.Refill(w.index, &w.old, size); !spare.Empty() {
			return spare
		}
	}
	if w.old.Words() >= size {
		return &w.old
	}
	return nil
}

// discard fills the room that was found for an object which another worker then copied.
func (w *worker) discard(spare region.Span, age uint32) {
	w.mem.Fill(spare)
	if age == 0 && w.offsets != nil {
		w.offsets.Record(spare)
	}
}

func (w *worker) fail(r region.Ref, header region.Header) region.Ref {
	if !w.mem.SwapHeader(r, header, header.ForwardedTo(r)) {
		return w.mem.Header(r).Forwardee()
	}
	w.failed = append(w.failed, r)
	w.scan(r, r, header.Shape(), 0)
	return r
}

// scan makes tasks of the slots of a copy.
func (w *worker) scan(r, original region.Ref, shape region.Shape, holder steal.Task) {
	first, end := w.mem.Slots(r, shape)
	if end-first > chunk {
		w.Far = append(w.Far, arrayTask|holder|steal.Task(r))
		return
	}
	for a := first; a < end; a++ {
		w.visit(a, original, holder)
	}
}

func (w *worker) scanChunk(task steal.Task) {
	array, n := region.Ref(task), int(task&taskBits>>32)
	first, end := array.Element(n*chunk), array.Element(w.mem.Length(array))
	if end-first > chunk {
		w.Far = append(w.Far, task+1<<32)
		end = first + chunk
	}
	for a := first; a < end; a++ {
		w.visit(a, region.Nil, task&oldHolder)
	}
}

func (w *worker) visit(slot region.Addr, neighbour region.Ref, holder steal.Task) {
	target := w.mem.Slot(slot).Ref()
	i := w.grid.Index(target)
	if i >= uint(len(w.flags)) {
		return
	}
	switch flags := w.flags[i]; {
	case flags == 0:
	case flags&Condemned == 0:
		w.note(slot, i, holder)
	case target.Near(neighbour):
		w.Near = append(w.Near, steal.Task(slot)|holder)
	default:
		w.Far = append(w.Far, steal.Task(slot)|holder)
	}
}

// note deals with a reference into region i, which stays where it is.
func (w *worker) note(slot region.Addr, i uint, holder steal.Task) {
	flags := w.flags[i]
	if flags&Unreached != 0 {
		w.flags[i] = flags &^ Unreached // Workers that race here write the same value.
	}
	if holder != 0 && flags&(Young|Tracked) != 0 && w.grid.Index(slot.Word()) != i {
		w.cards.Mark(slot, remset.Dirty)
	}
}
