// Package semispace is the two-space copying collector (Fenichel and Yochelson,
// CACM 1969; Cheney, CACM 1970), on one thread, with the world stopped.
//
//  1. Objects are allocated in one half of the heap until it is full.
//  2. The halves flip, and what the roots refer to is copied to the empty one.
//  3. The copies are scanned, and what they refer to is copied in turn:
//     breadth-first with Cheney's two pointers, or depth-first with a stack.
//
// Its work depends on the live objects alone, and it never touches the dead.
package semispace

import (
	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const breadthFirst, depthFirst = "breadth-first", "depth-first"

var copyOrder = option.Choice("CopyOrder", "Breadth-first needs no stack; depth-first keeps children beside their parents", breadthFirst, depthFirst)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "semispace",
	Summary: "copies the live objects between two halves of the heap, on one thread",
	Options: append(kit.AllocatorOptions(), copyOrder.Info),
	Faults:  []*mutator.Fault{ScanStopsEarly},
	New:     newHeap,
	Stress: func(_ region.Bytes, pick func(int) int) map[string]string {
		d := kit.Dice(pick)
		options := d.Buffers()
		options[copyOrder.Name] = d.Of(breadthFirst, depthFirst)
		return options
	},
	Paths: []string{"full", "last-ditch-collection", "references"},
}

type heap struct {
	*kit.WholeHeap
	world     *mutator.World
	reserve   region.Span
	evacuator *evacuate.Evacuator // Nil if the order is breadth-first.
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	unit := kit.Alignment(w.Arena.Capacity(), 64*region.KiB).Words()
	half := w.Arena.Words() / 2 / unit * unit
	h := &heap{world: w, reserve: region.Origin.Plus(half).Extent(half)}
	h.WholeHeap = kit.NewWholeHeap(w, region.Origin.Extent(half), h.flip)
	if copyOrder.In(w.Options) == depthFirst {
		to := &evacuate.Buffers{Memory: w.Arena.Memory, Source: h.Space, Size: half}
		h.evacuator = evacuate.New(w, kit.Alone(w), evacuate.Config{
			Grid: region.NewGrid(unit), Flags: make([]evacuate.Flag, 2*half/unit), Survivor: to, Old: to,
		})
	}
	return h, nil
}

func (h *heap) flip(clearSoft bool) {
	from, used := h.Space.Span, h.Space.Used()
	h.Space.Reset(h.reserve)
	h.reserve = from
	if e := h.evacuator; e == nil {
		h.Space.SetTop(copyBreadthFirst(h.world, used, h.Space.Start, clearSoft))
	} else {
		clear(e.Flags)
		for i := e.Grid.Index(from.Start); i < e.Grid.Index(from.End); i++ {
			e.Flags[i] = evacuate.Condemned
		}
		e.Begin(0)
		e.Copy(clearSoft)
		e.End()
	}
	h.world.Check.Freed(used)
}

// Spaces implements mutator.Collector.
func (h *heap) Spaces() []mutator.Space {
	return append(h.WholeHeap.Spaces(), mutator.Space{Name: "reserve", Capacity: h.reserve.Bytes()})
}
