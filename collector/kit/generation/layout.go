package generation

import (
	"fmt"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// NewRatio sizes the generations.
var NewRatio = option.Int("NewRatio", 2, 1, 1<<20, "The size of the old generation, in young generations")

// Layout places the spaces: old, eden and the two survivors, in address order, so
// that a full collection slides young objects into old.
type Layout struct {
	Grid      region.Grid // Each space is whole regions of it.
	Old, Eden region.Span
	Survivors [2]region.Span
}

// Young returns eden and the survivors.
func (l Layout) Young() region.Span { return region.Span{Start: l.Eden.Start, End: l.Survivors[1].End} }

// NewLayout divides the arena as HotSpot's Serial and CMS do. Unless an option says
// otherwise, the young generation is at most usual.
func NewLayout(w *mutator.World, usual region.Bytes) (Layout, error) {
	return Divide(w, usual, 64*region.KiB, predict.SurvivorRatio.In(w.Options)+2)
}

// Divide is NewLayout for spaces that are multiples of align, unless the heap is
// too small for that, and a young generation as large as so many survivor spaces.
func Divide(w *mutator.World, usual, align region.Bytes, survivors int) (Layout, error) {
	s, heap := w.Options, w.Arena.Capacity()
	align = kit.Alignment(heap, align)
	heap -= heap % align

	var young region.Bytes
	if predict.MaxNewSize.Given(s) {
		young = predict.MaxNewSize.In(s)
	} else if young = heap / region.Bytes(NewRatio.In(s)+1); !NewRatio.Given(s) {
		young = min(young, usual)
	}
	if least := predict.NewSize.In(s); least > young {
		if predict.MaxNewSize.Given(s) {
			return Layout{}, fmt.Errorf("NewSize is %v: it cannot be above MaxNewSize, %v", least, young)
		}
		young = least
	}
	young -= young % align
	if young < 3*align || young >= heap {
		return Layout{}, fmt.Errorf("a young generation of %v does not suit a heap of %v: use %v to %v", young, heap, 3*align, heap-align)
	}
	predict.NewSize.Settle(s, young)
	predict.MaxNewSize.Settle(s, young)
	survivor := young / region.Bytes(survivors)
	survivor = max(align, survivor-survivor%align)

	l := Layout{Grid: region.NewGrid(align.Words())}
	l.Old = region.Origin.Extent((heap - young).Words())
	l.Eden = l.Old.End.Extent((young - 2*survivor).Words())
	l.Survivors[0] = l.Eden.End.Extent(survivor.Words())
	l.Survivors[1] = l.Survivors[0].End.Extent(survivor.Words())
	return l, nil
}
