package remset

import (
	"slices"

	"github.com/gcrig/gcrig/region"
)

// scanBatch is how many cards are prefetched together, one batch ahead of the walk.
const scanBatch = 4

// Scanner finds the slots on cards that refer into wanted regions. Each thread has its own.
type Scanner[T ~uint8] struct {
	Memory  region.Memory
	Offsets Offsets
	Grid    region.Grid
	Wanted  []T // Not zero for the regions of interest. Those past its end are not.
	Ignored T   // Bits of Wanted that do not count.
	// Cards is what Scan scans, in address order.
	Cards []Card

	slots []region.Addr
	_     [64]byte
}

// Scan passes the slots that it finds on Cards, below limit, to visit. live, if not
// nil, says which objects count.
func (s *Scanner[T]) Scan(limit region.Ref, live func(region.Ref) bool, visit func([]region.Addr)) {
	s.prefetch(s.Cards)
	for cards := s.Cards; len(cards) > 0; {
		batch := cards[:min(scanBatch, len(cards))]
		cards = cards[len(batch):]
		s.prefetch(cards)
		s.slots = s.slots[:0]
		for len(batch) > 0 {
			run := batch[0].Span()
			for batch = batch[1:]; len(batch) > 0 && batch[0].Span().Start == run.End; batch = batch[1:] {
				run.End += CardWords
			}
			run.End = min(run.End, limit)
			s.walk(run, live)
		}
		visit(s.slots)
	}
}

func (s *Scanner[T]) prefetch(cards []Card) {
	var firsts, starts [scanBatch]region.Ref
	n := min(scanBatch, len(cards))
	for i, c := range cards[:n] {
		firsts[i], starts[i] = s.Offsets[c], c.Span().Start
	}
	s.Memory.PrefetchAround(firsts[:n], 0, 0)
	s.Memory.PrefetchAround(starts[:n], 0, CardWords-1)
}

// Slots returns the slots that it finds in span, which starts a card. They are good until its next use.
func (s *Scanner[T]) Slots(span region.Span, live func(region.Ref) bool) []region.Addr {
	s.slots = s.slots[:0]
	s.walk(span, live)
	return s.slots
}

// walk writes down every slot and counts only the wanted ones, since a branch on that would often be mispredicted.
func (s *Scanner[T]) walk(span region.Span, live func(region.Ref) bool) {
	mem, grid, wanted, n := s.Memory, s.Grid, s.Wanted, len(s.slots)
	slots := slices.Grow(s.slots, 2*int(span.Words())+1)
	slots = slots[:cap(slots)]
	for r := s.Offsets.First(span); r < span.End; {
		shape := region.Shape(mem.Header(r))
		if shape.HasRefs() && (live == nil || live(r)) {
			first, end := mem.Slots(r, shape)
			for a, end := max(first, span.Start.Addr()), min(end, span.End.Addr()); a < end; a++ {
				i := grid.Index(mem.Slot(a).Ref())
				inside := ((i - uint(len(wanted))) &^ i) >> 63
				slots[n] = a
				n += int(inside & ((uint(wanted[i&-inside]&^s.Ignored) + 255) >> 8))
			}
		}
		r = mem.After(r, shape)
	}
	s.slots = slots[:n]
}
