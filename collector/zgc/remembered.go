package zgc

import (
	"math/bits"
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
)

// rememberedSet holds the old slots that a minor marking must see: those that refer to
// young objects, or to places that young objects have left. It is a pair of bitmaps,
// swapped at mark start, so that marking empties one while mutators fill the other.
type rememberedSet struct {
	grid              region.Grid
	current, previous slotBitmap
}

// slotBitmap has a bit for each slot, and a byte for each page that has any.
type slotBitmap struct {
	words []uint64
	pages []uint8
}

// wordsPerEntry is the heap words that 64 slots fill.
const wordsPerEntry = 32

func newRememberedSet(arena *region.Arena, grid region.Grid) rememberedSet {
	bitmap := func() slotBitmap {
		return slotBitmap{region.NewTable[uint64](arena, int(arena.End/wordsPerEntry)), region.NewTable[uint8](arena, grid.Count(arena.Words()))}
	}
	return rememberedSet{grid, bitmap(), bitmap()}
}

func (s *rememberedSet) has(slot region.Addr) bool { return s.current.words[slot/64]>>(slot%64)&1 != 0 }

func (s *rememberedSet) add(slot region.Addr) {
	if !s.has(slot) {
		atomic.OrUint64(&s.current.words[slot/64], 1<<(slot%64))
		if page := &s.current.pages[s.grid.Index(slot.Word())]; *page == 0 {
			*page = 1
		}
	}
}

func (s *rememberedSet) swap() { s.current, s.previous = s.previous, s.current }

// take returns a page's part of b, which the caller must clear, and its first slot.
func (b slotBitmap) take(grid region.Grid, page int) ([]uint64, region.Addr) {
	if b.pages[page] == 0 {
		return nil, 0
	}
	b.pages[page] = 0
	span := grid.Region(page)
	return b.words[span.Start/wordsPerEntry : span.End/wordsPerEntry], span.Start.Addr()
}

// clear forgets the slots of a page. Nobody may be storing into it.
func (s *rememberedSet) clear(page int) {
	words, _ := s.current.take(s.grid, page)
	clear(words)
}

// drainBatch is the most slots that drain passes on at a time.
const drainBatch = 64

// drain visits and forgets a page's slots in the previous bitmap. It returns how many words it read.
func (s *rememberedSet) drain(page int, visit func([]region.Addr)) int {
	words, first := s.previous.take(s.grid, page)
	if words == nil {
		return 0
	}
	slots := make([]region.Addr, 0, drainBatch)
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			if slots = append(slots, first+region.Addr(64*i+bits.TrailingZeros64(word))); len(slots) == drainBatch {
				visit(slots)
				slots = slots[:0]
			}
		}
	}
	visit(slots)
	clear(words)
	return len(words)
}
