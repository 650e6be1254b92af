// Package compact slides the live objects of the whole heap together, in a pause.
//
// It follows the Compressor (Kermany and Petrank, PLDI 2006). An object's new place
// is a table entry for its 512-byte block plus the marked words before it there, so
// no forwarding pointers are stored. One worker updates and moves objects in a
// single pass. Several update them in parallel, and then one moves them.
package compact

import (
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// Space is a part of the heap that starts a block. Its objects lie below Top.
type Space struct {
	region.Span
	Top region.Ref
	// Pinned objects have their references updated, but stay, and nothing joins them.
	Pinned bool
}

// Compactor runs full collections.
type Compactor struct {
	*mark.Marker
	world   *mutator.World
	gang    *sched.Gang
	offsets remset.Offsets // Rebuilt as objects move, if not nil.
	bases   []region.Ref   // For each block, where its first marked word would go.
	moves   []move
	still   region.Ref // Nothing below this moves.
}

// move slides the marked objects of a span to consecutive places.
type move struct {
	region.Span
	to region.Ref
}

// New returns a Compactor. bits must be clear whenever it marks, and it leaves them so.
func New(w *mutator.World, gang *sched.Gang, bits region.Bitmap, offsets remset.Offsets) *Compactor {
	return &Compactor{
		Marker: mark.New(w, bits, mark.Below(w.Arena.End), gang, 1),
		world:  w, gang: gang, offsets: offsets,
		bases: region.NewTable[region.Ref](w.Arena, int(w.Arena.End/region.BitmapWords)+1),
	}
}

// Mark marks all that is reachable.
func (c *Compactor) Mark(clearSoft bool) {
	c.GreyRoots()
	c.Conclude(clearSoft)
}

// LeaveDeadWood treats the dead runs at the start of s as live, up to an allowance,
// so that the objects among them need not move. It returns how much it left.
func (c *Compactor) LeaveDeadWood(s region.Span, allowance region.Words) (left region.Words) {
	for {
		s.Start = c.Bits.NextClear(s)
		dead := region.Span{Start: s.Start, End: c.Bits.NextSet(s)}
		if dead.Empty() || left+dead.Words() > allowance {
			return left
		}
		c.world.Check.Freed(dead)
		c.world.Arena.Fill(dead)
		c.Bits.Set(dead)
		left += dead.Words()
	}
}

// Slide moves the marked objects of spaces, which are in address order, into the
// first of them, and sets their tops.
func (c *Compactor) Slide(spaces []Space) {
	w := c.world
	var tops []region.Ref
	w.Phase("plan", func() mutator.Work {
		tops = c.plan(spaces)
		return mutator.Work{}
	})
	phase := w.Phase("compact", func() mutator.Work {
		for root := range w.Roots {
			*root = c.forward(*root)
		}
		for root := range w.WeakRoots {
			*root = c.forward(*root)
		}
		return c.slide()
	})
	w.Count(mutator.CopiedBytes, int64(phase.Bytes))
	for i := range spaces {
		s := &spaces[i]
		c.Clear(region.Span{Start: s.Start, End: s.Top})
		w.Check.Freed(region.Span{Start: tops[i], End: max(s.Top, tops[i])})
		s.Top = tops[i]
	}
}

func (c *Compactor) forward(r region.Ref) region.Ref {
	if r < c.still {
		return r
	}
	return c.bases[r/region.BitmapWords].Plus(c.Bits.Before(r))
}

func (c *Compactor) slide() (work mutator.Work) {
	alone := c.gang.Size() == 1
	if !alone {
		parts := make([]mutator.Work, len(c.moves))
		c.gang.Each(len(c.moves), func(_, i int) { parts[i] = c.pass(c.moves[i], true, false) })
		work = mutator.Total(parts)
	}
	for _, m := range c.moves {
		work.Add(c.pass(m, alone, true))
	}
	return work
}

// strideWords is the most that is updated before it is moved, so that it is still cached.
const strideWords = 2048

// pass updates the references of m's objects, or moves them, or both. It returns
// the objects updated and the bytes moved.
func (c *Compactor) pass(m move, update, shift bool) (work mutator.Work) {
	mem, machine := c.world.Arena.Memory, c.world.Machine
	slots := 0
	for m.Start = c.Bits.NextSet(m.Span); !m.Empty(); m.Start = c.Bits.NextSet(m.Span) {
		stride, _ := m.Cut(strideWords)
		run := region.Span{Start: m.Start, End: c.Bits.NextClear(stride)}
		if update {
			r := run.Start
			for r < run.End {
				shape := mem.Shape(r)
				first, end := mem.Slots(r, shape)
				for a := first; a < end; a++ {
					if target := mem.Slot(a).Ref(); target >= c.still {
						mem.SetSlot(a, c.forward(target).Slot())
					}
				}
				next := mem.After(r, shape)
				if c.offsets != nil {
					c.offsets.Record(region.Span{Start: r - run.Start + m.to, End: next - run.Start + m.to})
				}
				r, slots, work.Objects = next, slots+int(end-first), work.Objects+1
			}
			run.End = r
		}
		if shift && m.to != run.Start {
			mem.Copy(m.to, run.Start, run.Words())
			work.Bytes += run.Bytes()
		}
		m.Start, m.to = run.End, m.to.Plus(run.Words())
	}
	machine.Work(sched.WalkObject, int(work.Objects))
	machine.Work(sched.AdjustSlot, slots)
	machine.Work(sched.CopyWord, int(work.Bytes/8))
	return work
}
