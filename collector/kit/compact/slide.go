package compact

import (
	"sort"
	"sync/atomic"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// The faults of a Compactor. MoveTooSoon needs several workers.
var (
	MoveTooSoon = &mutator.Fault{Name: "move-too-soon", Effect: "a compacting worker moves objects onto others that have not left yet"}
	StaleRoots  = &mutator.Fault{Name: "stale-roots", Effect: "a compaction does not update the roots"}
)

// piece is a worker's task: the marked objects of from go to consecutive places that fill to.
type piece struct {
	from, to region.Span
	left     atomic.Bool
}

func (c *Compactor) forward(r region.Ref) region.Ref {
	if r < c.still {
		return r
	}
	return c.bases[r/blockWords].Plus(c.Bits.Before(r))
}

// slide cannot deadlock: a piece waits only for earlier ones, which have all been taken.
// Moving sooner would destroy objects that another worker has yet to read:
//
//	worker 1: update piece 1                                    move piece 1
//	worker 2:           update piece 2, move it over piece 1
func (c *Compactor) slide() mutator.Work {
	parts := make([]mutator.Work, c.gang.Size())
	c.gang.Each(len(c.pieces), func(worker, i int) {
		p := &c.pieces[i]
		if vacant := c.vacancy(i); vacant() || c.world.Fault == MoveTooSoon {
			parts[worker].Add(c.pass(p, true, true))
		} else {
			parts[worker].Add(c.pass(p, true, false))
			c.vacated.Await(vacant)
			parts[worker].Add(c.pass(p, false, true))
		}
		p.left.Store(true)
		c.vacated.Notify()
	})
	return mutator.Total(parts)
}

// vacancy returns a test of whether all other pieces have left the destination of piece i.
func (c *Compactor) vacancy(i int) func() bool {
	earlier, to := c.pieces[:i], c.pieces[i].to
	first := sort.Search(i, func(j int) bool { return earlier[j].from.End > to.Start })
	return func() bool {
		for j := first; j < i && earlier[j].from.Start < to.End; j++ {
			if !earlier[j].left.Load() {
				return false
			}
		}
		return true
	}
}

// strideWords is the most that is updated before it is moved, so that it is still in the nearest cache.
const strideWords = 2048

// pass updates the references of p's objects, or moves them, or both. It returns
// the objects updated and the bytes moved.
func (c *Compactor) pass(p *piece, update, move bool) (work mutator.Work) {
	mem, machine := c.world.Arena.Memory, c.world.Machine
	machine.Point("compact a piece")
	rest, to := p.from, p.to.Start
	var tally tally
	for ; to < p.to.End; rest.Start = c.Bits.NextSet(rest) {
		stride, _ := rest.Cut(strideWords)
		run := region.Span{Start: rest.Start, End: c.Bits.NextClear(stride)}
		if update {
			run.End = c.update(run, run.Start-to, &tally)
		}
		if move && to != run.Start {
			mem.Copy(to, run.Start, run.Words())
			work.Bytes += run.Bytes()
		}
		rest.Start, to = run.End, to.Plus(run.Words())
	}
	machine.Work(sched.WalkObject, tally.objects)
	machine.Work(sched.AdjustSlot, tally.slots)
	machine.Work(sched.CopyWord, int(work.Bytes/8))
	work.Objects = int64(tally.objects)
	return work
}

type tally struct{ objects, slots int }

// update adjusts the references of the objects that start in run, and records the
// places that they will have after sliding down by shift. It returns where the last ends.
func (c *Compactor) update(run region.Span, shift region.Ref, t *tally) region.Ref {
	mem, r := c.world.Arena.Memory, run.Start
	for r < run.End {
		// Only the last object before the next card of the destination enters the offset table.
		limit, last := min(run.End, r+(shift-r)%remset.CardWords+1), r
		for r < limit {
			shape := mem.Shape(r)
			if shape.HasRefs() {
				a, end := mem.Slots(r, shape)
				for t.slots += int(end - a); a < end; a++ {
					if target := mem.Slot(a).Ref(); target >= c.still {
						mem.SetSlot(a, c.bases[target/blockWords].Plus(c.Bits.Before(target)).Slot())
					}
				}
			}
			last, r = r, mem.After(r, shape)
			t.objects++
		}
		if c.offsets != nil {
			c.offsets.Record(region.Span{Start: last - shift, End: r - shift})
		}
	}
	return r
}
