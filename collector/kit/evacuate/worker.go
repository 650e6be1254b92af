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
	// mostUsual is the most that is prefetched of a large object. The processor takes over from there.
	mostUsual = 128
)

// A task is the place of a slot that leads into a condemned region, or else an object
// to scan in its lower half and the number of a chunk in its upper.
const (
	scanTask  steal.Task = 1 << 63
	oldHolder steal.Task = 1 << 62 // The slot or object is in the old space.
	fetched   steal.Task = 1 << 61 // The slot's object has been prefetched.
	taskBits             = fetched - 1
)

type worker struct {
	*steal.Stack
	mem            region.Memory
	grid           region.Grid
	flags          []Flag
	survivor, old  region.Span // The unused parts of its buffers.
	spare          region.Span // Room for one object.
	last           region.Ref  // The object that it copied last.
	spareIsOld     bool
	reach          region.Words // How far around a far object is prefetched.
	usual          region.Words // The size of recent objects.
	fetched        [steal.FetchBatch]region.Ref
	threshold      uint32
	alone          bool
	exploring      bool
	leastOld       region.Words
	offsets        remset.Offsets
	cards          remset.CardTable
	promoted       steal.Task   // What tasks in promoted objects carry: oldHolder.
	objects, far   int          // Since the last report.
	found          int          // Of those far tasks, how many led to an object that was yet to be copied.
	reported       region.Words // Of ages.
	ages           predict.Ages // Promoted words are counted as age 0.
	byRegion       []region.Words
	failed         []region.Ref
	marked, merged remset.Scanner[Flag]
	work           mutator.Work
	e              *Evacuator
	index          int
	_              [64]byte
}

func newWorker(e *Evacuator, index int) *worker {
	w := &worker{
		Stack: e.pool.Stack(index), mem: e.world.Arena.Memory, grid: e.Grid, flags: e.Flags,
		exploring: e.world.Machine.Exploring(), leastOld: e.LeastOld, offsets: e.Offsets, e: e, index: index,
	}
	w.marked = remset.Scanner[Flag]{Memory: w.mem, Offsets: e.Offsets, Grid: e.Grid, Wanted: e.Flags}
	w.merged = w.marked
	w.merged.Ignored = ^Condemned // All else on a merged card is remembered already.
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
		w.warm(w.survivor)
		w.update(steps)
		w.report()
	}
}

func (w *worker) report() {
	machine, words := w.e.world.Machine, w.ages.Total()-w.reported
	w.work.Add(mutator.Work{Objects: int64(w.objects), Bytes: words.Bytes()})
	w.reach = steal.Reach(w.reach, words, w.found)
	if w.objects > 0 {
		w.usual = min(words/region.Words(w.objects), mostUsual)
	}
	machine.Work(sched.CopyObject, w.objects)
	machine.Work(sched.CopyWord, int(words))
	machine.Work(sched.FarVisit, w.far)
	w.objects, w.far, w.found, w.reported = 0, 0, 0, w.reported+words
}

// update takes tasks, and makes each one's slot refer to the copy of its object.
// The first worker to reach an object copies it and makes tasks of its slots. One that
// is neither prefetched nor near the last object waits for a batch. This is
// where young pauses spend their time, so the usual path calls nothing.
func (w *worker) update(steps int) {
	mem := w.mem
	var task steal.Task // The slot of the last copy that leads nearest, if it had one...
	var from region.Ref // ...and where it leads.
	for ; steps > 0; steps-- {
		if task == 0 {
			if len(w.Near) == 0 && !w.fetch() {
				return
			}
			task, w.Near = w.Near[len(w.Near)-1], w.Near[:len(w.Near)-1]
			if task&scanTask != 0 {
				w.scanChunk(task)
				task = 0
				continue
			}
			from = mem.Slot(region.Addr(task & taskBits)).Ref()
		}
		if task&fetched == 0 && from.Distance(w.last) > w.reach+region.SmallWords {
			w.Far, task = append(w.Far, task), 0
			continue
		}
		header := mem.Header(from)
		if header.Forwarded() {
			w.redirect(task, header.Forwardee())
			task = 0
			continue
		}

		size := mem.SizeOf(from, region.Shape(header))
		age, buffer, source := header.State()+1, &w.survivor, w.grid.Index(from)
		if age > w.threshold || w.flags[source]&Young == 0 {
			age, buffer = 0, &w.old
		}
		if buffer.Words() < size+region.SmallWords {
			if age, buffer = w.refill(size, age); buffer == nil {
				w.redirect(task, w.fail(from, header))
				task = 0
				continue
			}
		}
		to := buffer.Start
		if size <= region.SmallWords && buffer.Words() >= region.SmallWords {
			mem.CopySmall(to, from)
		} else {
			mem.Copy(to, from, size)
		}
		if w.alone {
			mem.SetHeader(from, header.ForwardedTo(to))
		} else if !mem.SwapHeader(from, w.expected(from, header), header.ForwardedTo(to)) {
			continue // It is forwarded now, and the next copy overwrites this one.
		}
		mem.SetHeader(to, region.Shape(header).Header(age))
		mem.SetSlot(region.Addr(task&taskBits), to.Slot())
		w.objects++
		w.ages[age%predict.AgeLimit] += size
		if source < uint(len(w.byRegion)) {
			w.byRegion[source] += size
		}

		holder := steal.Task(0)
		if buffer.Start = to.Plus(size); age == 0 {
			holder = w.promoted
			if size < w.leastOld || (to-1)^(buffer.Start-1) >= remset.CardWords {
				w.settle(to, buffer)
			}
		} else if task&oldHolder != 0 {
			w.cards.Mark(region.Addr(task&taskBits), remset.Seen)
		}

		original := from
		task, w.last = 0, from
		first, end := mem.Slots(to, region.Shape(header))
		if end > first+chunk {
			w.Far = append(w.Far, scanTask|holder|steal.Task(to))
			continue
		}
		for a := first; a < end; a++ {
			target := mem.Slot(a + original.Addr() - to.Addr()).Ref() // Reading the copy would wait for its stores.
			switch i := w.grid.Index(target); {
			case i >= uint(len(w.flags)) || w.flags[i] == 0:
			case w.flags[i]&Condemned == 0:
				w.note(a, i, holder)
			case task == 0:
				task, from = steal.Task(a)|holder, target
			case target.Distance(original) < from.Distance(original):
				w.Near, task, from = append(w.Near, task), steal.Task(a)|holder, target
			default:
				w.Near = append(w.Near, steal.Task(a)|holder)
			}
		}
	}
	if task != 0 {
		w.Near = append(w.Near, task)
	}
}

func (w *worker) redirect(task steal.Task, to region.Ref) {
	w.mem.SetSlot(region.Addr(task&taskBits), to.Slot())
	if task&oldHolder != 0 && w.flags[w.grid.Index(to)]&Young != 0 {
		w.cards.Mark(region.Addr(task&taskBits), remset.Seen)
	}
}

// fetch prefetches the objects of a batch of far tasks, and the slots of the next batch. It asks for the
// headers first, since an object that has been copied is worth no more than that.
func (w *worker) fetch() bool {
	tasks, refs := w.Fetch(), w.fetched[:0]
	for i := len(tasks) - 1; i >= 0; i-- { // In the order in which they will be popped.
		if tasks[i] |= fetched; tasks[i]&scanTask == 0 {
			refs = append(refs, w.mem.Slot(region.Addr(tasks[i]&taskBits)).Ref())
		}
	}
	w.mem.PrefetchAround(refs, 0, 0)
	uncopied := 0
	for _, r := range refs {
		if refs[uncopied] = r; !w.mem.Header(r).Forwarded() {
			uncopied++
		}
	}
	w.found += uncopied
	w.mem.PrefetchAround(refs[:uncopied], w.reach, max(w.reach, w.usual)+3)
	refs = refs[:0]
	for _, task := range w.Far[max(0, len(w.Far)-steal.FetchBatch):] {
		if task&scanTask == 0 {
			refs = append(refs, region.Addr(task&taskBits).Word())
		}
	}
	w.mem.PrefetchAround(refs, 0, 0)
	w.far += len(tasks)
	return len(tasks) > 0
}

// expected is what the CAS that claims an object must expect: the header that was
// seen not to be forwarded. With a fresh one, both workers would win:
//
//	worker 1: not forwarded                  read header, CAS
//	worker 2: not forwarded, read header, CAS
func (w *worker) expected(from region.Ref, header region.Header) region.Header {
	if w.exploring {
		return w.hesitate(from, header)
	}
	return header
}

func (w *worker) hesitate(from region.Ref, header region.Header) region.Header {
	if w.e.world.Machine.Point("claim"); w.e.world.Fault == ForwardTwice {
		return w.mem.Header(from)
	}
	return header
}

// settle pads the object r that has just entered the old space, and records it in the offset table.
func (w *worker) settle(r region.Ref, buffer *region.Span) {
	if w.offsets != nil {
		pad := region.Span{Start: buffer.Start, End: max(buffer.Start, r.Plus(w.leastOld))}
		w.mem.Fill(pad)
		w.offsets.Record(region.Span{Start: r, End: pad.End})
		buffer.Start = pad.End
	}
}

// refill finds room for an object when its buffer has little, and returns the age
// that it will have there. The room is a buffer, or is for that object alone.
func (w *worker) refill(size region.Words, age uint32) (uint32, *region.Span) {
	if age != 0 {
		if room := w.roomIn(w.e.Survivor, &w.survivor, size); room != nil {
			return age, room
		}
		if size < smallWords {
			w.threshold = 0
		}
	}
	return 0, w.roomIn(w.e.Old, &w.old, max(size, w.leastOld))
}

func (w *worker) roomIn(d Destination, buffer *region.Span, size region.Words) *region.Span {
	// After one failure the collection is lost, and asking again would only be slow.
	if buffer.Words() < size && len(w.failed) == 0 {
		w.dropSpare()
		if w.spare, w.spareIsOld = d.Refill(w.index, buffer, size), buffer == &w.old; !w.spare.Empty() {
			return &w.spare
		}
		w.warm(*buffer)
	}
	if buffer.Words() < size {
		return nil
	}
	return buffer
}

// warmWords is about what a batch copies.
const warmWords = 1024

// warm prefetches the start of a buffer. A CAS waits for the stores before it, so each miss there would stall.
func (w *worker) warm(buffer region.Span) {
	if !w.alone {
		w.mem.PrefetchAround([]region.Ref{buffer.Start}, 0, min(buffer.Words(), warmWords))
	}
}

// dropSpare fills the room that was found for an object which another worker then copied.
func (w *worker) dropSpare() {
	if w.mem.Fill(w.spare); w.spareIsOld && w.offsets != nil {
		w.offsets.Record(w.spare)
	}
	w.spare = region.Span{}
}

func (w *worker) fail(r region.Ref, header region.Header) region.Ref {
	if w.mem.SwapHeader(r, header, header.ForwardedTo(r)) {
		w.failed, w.last = append(w.failed, r), r
		w.Near = append(w.Near, scanTask|steal.Task(r))
	}
	return w.mem.Header(r).Forwardee()
}

func (w *worker) scanChunk(task steal.Task) {
	r, n := region.Ref(task), region.Addr(task&taskBits>>32)
	first, end := w.mem.Slots(r, w.mem.Shape(r))
	if first += n * chunk; end > first+chunk {
		w.Far = append(w.Far, task+1<<32)
		end = first + chunk
	}
	for a := first; a < end; a++ {
		w.visit(a, task&oldHolder)
	}
}

// visit deals with a slot whose object is not likely to be cached.
func (w *worker) visit(slot region.Addr, holder steal.Task) {
	switch i := w.grid.Index(w.mem.Slot(slot).Ref()); {
	case i >= uint(len(w.flags)) || w.flags[i] == 0:
	case w.flags[i]&Condemned == 0:
		w.note(slot, i, holder)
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
