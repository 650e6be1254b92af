package immix

import (
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const (
	// batch is the steps between looks at other workers: some microseconds.
	batch = 256
	// chunk is how many slots one task scans, so that others can take the rest of an array.
	chunk = 256
)

// A task is an object that stays where it is, unless it has one of these bits.
const (
	slotTask  steal.Task = 1 << 63 // The place of a slot whose object may move.
	chunkTask steal.Task = 1 << 62 // A marked object, and above it the number of a chunk of its slots.
)

type worker struct {
	*steal.Stack
	tracer           *tracer
	mem              region.Memory
	blocks, lines    region.Grid
	marks            []byte
	moving           []bool
	live             []uint32     // The words that it has marked in each block.
	large            region.Words // The least size of a large object.
	oneLine          region.Words // An object of up to this size marks only its first line.
	alone, exploring bool

	buffer, spill region.Span  // Where copies go, and those that overflow.
	noRoomFor     region.Words // The least size for which it has found none.

	objects, copies, far int // Since the last report.
	words, wordsCopied   region.Words
	copied, stranded     region.Words // In this collection.
	work                 mutator.Work
	_                    [64]byte
}

func newWorker(t *tracer, index int) *worker {
	s := t.space
	w := &worker{
		Stack: t.pool.Stack(index), tracer: t, mem: t.world.Arena.Memory, exploring: t.world.Machine.Exploring(),
		blocks: s.blocks, lines: s.lines, large: s.large, marks: s.marks, moving: t.moving,
		live: region.NewTable[uint32](t.world.Arena, len(s.table)),
	}
	if t.world.Fault == UnmarkedLine {
		w.oneLine = s.blocks.Words()
	} else if s.conservative {
		w.oneLine = s.lines.Words()
	}
	w.reset()
	return w
}

func (w *worker) reset() {
	clear(w.live)
	w.buffer, w.spill = region.Span{}, region.Span{}
	w.noRoomFor, w.copied, w.stranded = w.blocks.Words()+1, 0, 0
}

func (w *worker) drain() {
	for steps := w.tracer.world.Machine.Batch(batch); w.More(); w.report() {
		w.alone = w.Alone()
		w.run(steps)
	}
}

func (w *worker) report() {
	machine := w.tracer.world.Machine
	w.work.Add(mutator.Work{Objects: int64(w.objects), Bytes: w.words.Bytes()})
	w.copied += w.wordsCopied
	machine.Work(sched.MarkObject, w.objects-w.copies)
	machine.Work(sched.CopyObject, w.copies)
	machine.Work(sched.CopyWord, int(w.wordsCopied))
	machine.Work(sched.FarVisit, w.far)
	w.objects, w.copies, w.far, w.words, w.wordsCopied = 0, 0, 0, 0, 0
}

func (w *worker) run(steps int) {
	for ; steps > 0 && (len(w.Near) > 0 || w.fetch()); steps-- {
		task := w.Near[len(w.Near)-1]
		w.Near = w.Near[:len(w.Near)-1]
		switch r := region.Ref(task); {
		case task < chunkTask:
			w.visit(r, false)
		case task < slotTask:
			w.scan(r, r, w.mem.Shape(r), region.Addr(task&^chunkTask>>32))
		default:
			slot := region.Addr(task &^ slotTask)
			from := w.mem.Slot(slot).Ref()
			if to := w.visit(from, true); to != from {
				w.mem.SetSlot(slot, to.Slot())
			}
		}
	}
}

// fetch prefetches a batch of far tasks' objects, in the order in which they will be popped.
func (w *worker) fetch() bool {
	var refs [steal.FetchBatch]region.Ref
	tasks := w.Fetch()
	for i, task := range tasks {
		r := region.Ref(task)
		if task >= slotTask {
			r = w.mem.Slot(region.Addr(task &^ slotTask)).Ref()
		}
		refs[len(tasks)-1-i] = r
	}
	w.mem.Prefetch(refs[:len(tasks)])
	w.far += len(tasks)
	return len(tasks) > 0
}

// visit marks an object, unless it is marked, and returns its place. If move is
// set and there is room, it is a copy that gets the mark.
func (w *worker) visit(from region.Ref, move bool) region.Ref {
	mem := w.mem
	header := mem.Header(from)
	if header.Forwarded() {
		return header.Forwardee()
	}
	if header.State() >= w.tracer.floor {
		return from
	}
	shape := region.Shape(header)
	size, marked := mem.SizeOf(from, shape), shape.Header(w.tracer.stamp)

	to, claim := from, marked
	inBlock := size < w.large || w.tracer.space.inBlock(from)
	var room *region.Span
	if move && inBlock {
		if room = w.roomFor(size); room != nil {
			to, claim = room.Start, header.ForwardedTo(room.Start)
		}
	}
	if w.alone {
		mem.SetHeader(from, claim)
	} else if !w.claim(from, header, claim) {
		return w.tracer.Find(from)
	}
	if room != nil {
		w.copy(room, from, size)
		mem.SetHeader(to, marked)
	}

	w.objects++
	w.words += size
	if inBlock {
		w.live[w.blocks.Index(to)] += uint32(size)
		if w.marks[w.lines.Index(to)] = 1; size > w.oneLine {
			w.markLines(to.Extent(size))
		}
		if move && room == nil {
			w.stranded += size
		}
	}
	if shape.HasRefs() {
		w.scan(to, from, shape, 0)
	}
	return to
}

// claim decides which worker marks or copies an object. The CAS must expect the
// header that was seen unmarked, or one could mark in place what another has copied:
//
//	worker 1: unmarked, no room                  read header, CAS
//	worker 2: unmarked, CAS, copy
func (w *worker) claim(r region.Ref, seen, claim region.Header) bool {
	if w.exploring {
		w.tracer.world.Machine.Point("claim")
		if w.tracer.world.Fault == evacuate.ForwardTwice {
			seen = w.mem.Header(r)
		}
	}
	return w.mem.SwapHeader(r, seen, claim)
}

func (w *worker) markLines(object region.Span) {
	lines := w.marks[w.lines.Index(object.Start) : w.lines.Index(object.End-1)+1]
	for i := range lines {
		lines[i] = 1
	}
}

// roomFor returns a buffer that starts with room for size words, or nil.
func (w *worker) roomFor(size region.Words) *region.Span {
	buffer := &w.buffer
	if buffer.Words() < size && w.tracer.copies.overflows(size) {
		buffer = &w.spill
	}
	if buffer.Words() >= size {
		return buffer
	}
	if size >= w.noRoomFor {
		return nil
	}
	switch piece := w.tracer.copies.share(size); {
	case piece.Empty():
		w.noRoomFor = size
		return nil
	case piece.Start == buffer.End && w.blocks.Index(piece.Start-1) == w.blocks.Index(piece.Start): // No object spans blocks.
		buffer.End = piece.End
	default:
		*buffer = piece
	}
	return buffer
}

func (w *worker) copy(room *region.Span, from region.Ref, size region.Words) {
	if size <= region.SmallWords && room.Words() >= region.SmallWords {
		w.mem.CopySmall(room.Start, from)
	} else {
		w.mem.Copy(room.Start, from, size)
	}
	room.Start = room.Start.Plus(size)
	w.copies++
	w.wordsCopied += size
}

// scan makes tasks of the nth chunk of the slots of r, which was at original.
func (w *worker) scan(r, original region.Ref, shape region.Shape, n region.Addr) {
	first, end := w.mem.Slots(r, shape)
	if first += n * chunk; end-first > chunk {
		w.Far = append(w.Far, chunkTask|steal.Task(n+1)<<32|steal.Task(r))
		end = first + chunk
	}
	for slot := first; slot < end; slot++ {
		child := w.mem.Slot(slot).Ref()
		i, task := w.blocks.Index(child), steal.Task(child)
		if i >= uint(len(w.moving)) {
			continue
		}
		if w.moving[i] {
			task = slotTask | steal.Task(slot)
		}
		if child.Near(original) {
			w.Near = append(w.Near, task)
		} else {
			w.Far = append(w.Far, task)
		}
	}
}
