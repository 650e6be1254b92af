package g1

import (
	"maps"
	"slices"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// This file is the paper's treatment of popular objects, which HotSpot has dropped.
// A region with a very large remembered set is collected first, and its much-referenced
// objects go to a region that is never a candidate, so nothing remembers references to them.

var popularCards = option.Int("G1PopularObjectCards", 0, 0, 1<<30,
	"An object that this many remembered cards refer to moves to a region with no remembered set; 0 is off")

const popularObjects = "popular-objects"

// mayHoldPopular reports whether r's remembered set is large enough for that.
func (h *heap) mayHoldPopular(r *heapRegion) bool {
	return h.popularCards > 0 && r.remset.Len() >= h.popularCards
}

// popularFirst moves the candidates that have popular objects to the front. Their ranks are the worst.
func (h *heap) popularFirst() {
	var popular, others []*heapRegion
	for _, r := range h.candidates {
		if len(h.popularIn(r)) > 0 {
			popular = append(popular, r)
		} else {
			others = append(others, r)
		}
	}
	h.candidates = slices.Concat(popular, others)
}

// popularIn returns r's popular objects, in address order.
func (h *heap) popularIn(r *heapRegion) []region.Ref {
	if !h.mayHoldPopular(r) {
		return nil
	}
	mem, cards := h.world.Arena.Memory, slices.Compact(slices.Sorted(r.remset.All()))
	scanner := remset.Scanner[uint8]{Memory: mem, Offsets: h.offsets, Grid: h.grid, Sieve: region.NewSieve(h.world.Arena, r.Span), Wanted: make([]uint8, len(h.flags))}
	scanner.Wanted[r.index] = 1
	type tally struct {
		cards int
		last  remset.Card
	}
	counts := map[region.Ref]tally{}
	for _, c := range cards {
		span := c.Span()
		if source := h.regionOf(span.Start); source.isOld() && span.Start < source.Top() { // An entry can outlive its source.
			for _, slot := range scanner.Slots(region.Span{Start: span.Start, End: min(span.End, source.Top())}, nil) {
				if target := mem.Slot(slot).Ref(); counts[target].last != c {
					counts[target] = tally{counts[target].cards + 1, c}
				}
			}
		}
	}
	h.world.Machine.Work(sched.ScanCard, len(cards))
	maps.DeleteFunc(counts, func(_ region.Ref, t tally) bool { return t.cards < h.popularCards })
	return slices.Sorted(maps.Keys(counts))
}

// movePopular forwards the popular objects of condemned regions, before their cards are
// merged. The evacuation then updates the references to them, and scans them by their cards.
func (h *heap) movePopular(condemned []*heapRegion) (work mutator.Work) {
	var objects []region.Ref
	for _, r := range condemned {
		objects = append(objects, h.popularIn(r)...) // Before any header is overwritten.
	}
	mem := h.world.Arena.Memory
	h.popular.taken = h.popular.taken[:0]
	for _, from := range objects {
		size, header := mem.Size(from), mem.Header(from)
		to := h.popular.Claim(size, size)
		if to.Empty() {
			break
		}
		h.regionOf(to.Start).popular = true
		mem.Copy(to.Start, from, size)
		mem.SetHeader(from, header.ForwardedTo(to.Start))
		h.offsets.Record(to)
		h.cards.Load().primary.Set(to, remset.Dirty)
		work.Add(mutator.Work{Objects: 1, Bytes: size.Bytes()})
	}
	if work.Objects > 0 {
		h.world.Count(popularObjects, work.Objects)
		h.world.Count(mutator.CopiedBytes, int64(work.Bytes))
	}
	return work
}
