package immix

import (
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// tracer marks and copies in one pass. It is a mutator.Tracer.
type tracer struct {
	world   *mutator.World
	space   *space
	gang    *sched.Gang
	pool    *steal.Pool
	workers []*worker
	copies  copyAllocator
	// An object is marked if its state is at least floor. So a full collection
	// unmarks all objects by raising it, and a young one leaves it.
	stamp, floor uint32
	moving       []bool // For each block, whether unmarked objects are copied out of it.
}

func newTracer(w *mutator.World, gang *sched.Gang, s *space) *tracer {
	t := &tracer{world: w, space: s, gang: gang, pool: steal.NewPool(w.Machine, gang.Size()), floor: 2, moving: make([]bool, len(s.table))}
	t.copies = copyAllocator{allocator{space: s, copying: true}, w.Machine.NewMutex("the room for copies")}
	for i := range gang.Size() {
		t.workers = append(t.workers, newWorker(t, i))
	}
	return t
}

// beginYoung starts a trace that keeps the marks.
func (t *tracer) beginYoung(copying bool) {
	t.stamp += 2
	for i := range t.moving {
		t.moving[i] = copying
	}
}

// condemn has the coming full trace copy objects out of the candidates, and no other blocks.
func (t *tracer) condemn(candidates []candidate) {
	clear(t.moving)
	for _, c := range candidates {
		t.moving[c.index] = true
	}
}

// beginFull starts a trace with nothing marked.
func (t *tracer) beginFull() {
	t.unmarkObjects()
	clear(t.space.marks)
	for i := range t.space.table {
		t.space.table[i].live = 0
	}
	t.world.Machine.Work(sched.TableWord, len(t.space.marks)/8)
}

func (t *tracer) unmarkObjects() {
	t.stamp += 2
	t.floor = t.stamp
}

// rescan has the fields of a logged object traced, and lets it be logged again.
func (t *tracer) rescan(old region.Ref) {
	mem := t.world.Arena.Memory
	header := mem.Header(old)
	mem.SetHeader(old, header.Shape().Header(header.State()&^loggedBit))
	t.workers[0].Far = append(t.workers[0].Far, chunkTask|steal.Task(old))
}

// trace marks all that the roots reach, deals with references, and has the marks checked.
func (t *tracer) trace(clearSoft bool) {
	t.world.Phase("mark", func() mutator.Work {
		for root := range t.world.Roots {
			*root = t.Retain(*root)
		}
		return t.drain()
	})
	t.world.ProcessReferences(t, clearSoft)
	t.world.Check.Marked(t.marked)

	t.copies.reset()
	var copied, stranded region.Words
	for _, w := range t.workers {
		for i, words := range w.live {
			t.space.table[i].live += region.Words(words)
		}
		copied, stranded = copied+w.copied, stranded+w.stranded
		w.reset()
	}
	t.world.Count(mutator.CopiedBytes, int64(copied.Bytes()))
	t.world.Count(StrandedBytes, int64(stranded.Bytes()))
}

func (t *tracer) drain() (work mutator.Work) {
	if !t.pool.Empty() {
		t.pool.Run(t.gang, func(i int) { t.workers[i].drain() })
	}
	for _, w := range t.workers {
		w.report()
		work.Add(w.work)
		w.work = mutator.Work{}
	}
	return work
}

func (t *tracer) marked(r region.Ref) bool { return t.Find(r) == r }

// Collects implements mutator.Tracer. It is false of objects that an earlier collection's mark still covers.
func (t *tracer) Collects(r region.Ref) bool {
	header := t.world.Arena.Header(r)
	return header.Forwarded() || header.State() < t.floor || header.State() == t.stamp
}

// Find implements mutator.Tracer.
func (t *tracer) Find(r region.Ref) region.Ref {
	switch header := t.world.Arena.Header(r); {
	case header.Forwarded():
		return header.Forwardee()
	case header.State() >= t.floor:
		return r
	}
	return region.Nil
}

// Retain implements mutator.Tracer.
func (t *tracer) Retain(r region.Ref) region.Ref {
	w := t.workers[0]
	w.alone = true
	return w.visit(r, t.moving[w.blocks.Index(r)])
}

// Finish implements mutator.Tracer.
func (t *tracer) Finish() { t.drain() }
