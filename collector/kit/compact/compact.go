// Package compact slides the live objects of the whole heap together, in a pause.
//
// It follows the Compressor (Kermany and Petrank, PLDI 2006). An object's new place
// is a table entry for its 512-byte block plus the marked words before it there, so
// no forwarding pointers are stored. After marking there are two steps:
//
//  1. The summary fills that table from the bitmap, and cuts the heap into pieces.
//  2. Workers take the pieces in address order. They update a piece's references,
//     and move it once the pieces that lay at its destination have left.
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
	// Boundary, if not nil, returns a place at or below r, which starts a block, that is
	// inside no object. The nearer it is, the better a run of live objects is shared out.
	Boundary func(r region.Ref) region.Ref
}

func (s *Space) boundary(r region.Ref) region.Ref {
	if s.Boundary == nil {
		return s.Start
	}
	return s.Boundary(r - r%blockWords)
}

// Compactor runs full collections.
type Compactor struct {
	*mark.Marker
	world   *mutator.World
	gang    *sched.Gang
	offsets remset.Offsets // Rebuilt as objects move, if not nil.
	bases   []region.Ref   // For each block, where its first marked word would go.
	pieces  []piece
	vacated *sched.Signal
	still   region.Ref // Nothing below this moves.
}

// New returns a Compactor. bits must be clear whenever it marks, and it leaves them so.
func New(w *mutator.World, gang *sched.Gang, bits region.Bitmap, offsets remset.Offsets) *Compactor {
	return &Compactor{
		Marker: mark.New(w, bits, mark.Below(w.Arena.End), gang, 1),
		world:  w, gang: gang, offsets: offsets, vacated: w.Machine.NewSignal("a piece of the heap to be vacated"),
		bases: region.NewTable[region.Ref](w.Arena, int(w.Arena.End/region.BitmapWords)+1),
	}
}

// Mark marks all that is reachable.
func (c *Compactor) Mark(clearSoft bool) {
	c.GreyRoots()
	c.Conclude(clearSoft)
}

// Slide moves the marked objects of spaces, which are in address order, into the
// first of them, and sets their tops.
func (c *Compactor) Slide(spaces []Space) {
	w := c.world
	var tops []region.Ref
	w.Phase("summary", func() mutator.Work {
		tops = c.plan(spaces)
		return mutator.Work{}
	})
	phase := w.Phase("compact", func() mutator.Work {
		UpdateRoots(w, c.forward)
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

// UpdateRoots gives all roots, weak ones too, the new places of their objects.
func UpdateRoots(w *mutator.World, forward func(region.Ref) region.Ref) {
	for root := range w.Roots {
		if w.Fault != StaleRoots {
			*root = forward(*root)
		}
	}
	for root := range w.WeakRoots {
		*root = forward(*root)
	}
}
