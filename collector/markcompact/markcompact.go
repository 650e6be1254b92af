// Package markcompact is a sliding mark-compact collector of the whole heap, on one
// thread, with the world stopped: Serial Old with no young generation.
//
//  1. Marking finds the live objects.
//  2. Dead runs at the start of the heap stay as dead wood, up to an allowance,
//     so that the long-lived objects among them need not move.
//  3. The rest slide down and keep their order: in one pass, as in the Compressor
//     (Kermany and Petrank, PLDI 2006), or in the three of the classic Lisp 2 algorithm.
package markcompact

import (
	"slices"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const onePass, classic = "one-pass", "classic"

var compaction = option.Choice("Compaction", "One pass works from a table of offsets; the classic three keep new addresses in headers", onePass, classic)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "markcompact",
	Summary: "marks the whole heap and slides it together, on one thread",
	Options: slices.Concat(kit.AllocatorOptions(), compact.AllowanceOptions(), option.List{compaction.Info, mark.StackSize.Info}),
	Faults:  []*mutator.Fault{compact.StaleRoots},
	New:     newHeap,
	Stress: func(_ region.Bytes, pick func(int) int) map[string]string {
		d := kit.Dice(pick)
		options := d.Buffers()
		options[compaction.Name] = d.Of(onePass, classic)
		options[compact.DeadRatio.Name] = d.Of("0", "5", "50")
		options[mark.StackSize.Name] = d.Of("2", "8", "1000")
		return options
	},
	Paths: []string{"full", "last-ditch-collection", "references", "summary", "adjust-pointers", compact.DeadWood, mark.Overflows},
}

type heap struct {
	*kit.WholeHeap
	world     *mutator.World
	compactor *compact.Compactor
	allowance compact.Allowance
	classic   bool
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	h := &heap{
		world: w, compactor: compact.New(w, kit.Alone(w), region.NewBitmap(w.Arena), nil),
		allowance: compact.NewAllowance(w.Options, w.Arena.Words()), classic: compaction.In(w.Options) == classic,
	}
	h.WholeHeap = kit.NewWholeHeap(w, w.Arena.Span, h.markAndCompact)
	return h, nil
}

func (h *heap) markAndCompact(lastDitch bool) {
	h.compactor.Mark(lastDitch)
	if allowance := h.allowance.Next(); !lastDitch {
		h.compactor.LeaveDeadWood(h.Space.Used(), allowance)
	}
	if h.classic {
		h.Space.SetTop(lisp2{h.world, h.compactor.Marker, h.Space.Used()}.slide())
		return
	}
	spaces := []compact.Space{{Span: h.Space.Span, Top: h.Space.Top()}}
	h.compactor.Slide(spaces)
	h.Space.SetTop(spaces[0].Top)
}
