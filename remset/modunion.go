package remset

import (
	"math/bits"
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
)

// CardBits has a bit for each card. As the mod-union table, it keeps for a
// concurrent marker the dirty cards that a young collection is about to clean.
type CardBits []uint64

// NewModUnion returns a clear mod-union table.
func NewModUnion(a *region.Arena) CardBits { return region.NewTable[uint64](a, cardBitWords(a)) }

func cardBitWords(a *region.Arena) int { return int(a.End/CardWords/64) + 1 }

// Has reports whether the bit of c is set.
func (b CardBits) Has(c Card) bool { return b[c/64]>>(c%64)&1 != 0 }

// Add sets the bit of c, and reports whether it was clear. Threads may call it together.
func (b CardBits) Add(c Card) bool {
	return !b.Has(c) && atomic.OrUint64(&b[c/64], 1<<(c%64))>>(c%64)&1 == 0
}

// AddSpan sets the bits of the cards that s touches.
func (b CardBits) AddSpan(s region.Span) {
	for c, end := Cards(s); c < end; c++ {
		b.Add(c)
	}
}

// Remove clears the bits from c up to end.
func (b CardBits) Remove(c, end Card) {
	for c = b.Next(c, end); c < end; c = b.Next((c|63)+1, end) {
		atomic.AndUint64(&b[c/64], ^((1<<min(end-c, 64) - 1) << (c % 64)))
	}
}

// Next returns the first card from c up to end whose bit is set, or end.
func (b CardBits) Next(c, end Card) Card {
	for ; c < end; c = (c | 63) + 1 {
		if word := b[c/64] >> (c % 64); word != 0 {
			return min(c+Card(bits.TrailingZeros64(word)), end)
		}
	}
	return end
}
