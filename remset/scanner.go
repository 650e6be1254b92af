package remset

import (
	"math/bits"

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
	// Sieve holds the wanted regions. The less else it holds, the faster a scan.
	Sieve region.Sieve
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
		for _, c := range batch {
			s.scan(c, limit, live)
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
	for c, end := Cards(span); c < end; c++ {
		s.scan(c, span.End, live)
	}
	return s.slots
}

// scan first picks the values on a card that would be wanted if they were references,
// a vector at a time. It then walks the objects only as far as it must to see which are.
func (s *Scanner[T]) scan(c Card, limit region.Ref, live func(region.Ref) bool) {
	mem, r, start := s.Memory, s.Offsets[c], c.Span().Start
	if r == region.Nil { // The card lies within a free chunk.
		return
	}
	mask, high := mem.Sift(start, &s.Sieve)
	next, first, end := r, region.Addr(0), region.Addr(0)
	for base := start.Addr(); mask|high != 0; base, mask, high = base+64, high, 0 {
		for ; mask != 0; mask &= mask - 1 {
			a := base + region.Addr(bits.TrailingZeros64(mask))
			if i := s.Grid.Index(mem.Slot(a).Ref()); i >= uint(len(s.Wanted)) || s.Wanted[i]&^s.Ignored == 0 {
				continue
			}
			if a.Word() >= limit {
				return
			}
			if next <= a.Word() {
				var shape region.Shape
				for next <= a.Word() {
					r, shape = next, mem.AcquireShape(next)
					next = mem.After(r, shape)
				}
				if first, end = mem.Slots(r, shape); live != nil && !live(r) {
					end = first
				}
			}
			if a-first < end-first {
				s.slots = append(s.slots, a)
			}
		}
	}
}
