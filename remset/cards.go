// Package remset holds what barriers record: the card table, the mod-union
// table, block offsets, snapshot queues and remembered sets.
package remset

import (
	"math/bits"

	"github.com/gcrig/gcrig/region"
)

// Card numbers the 512-byte pieces of the arena.
type Card uint32

// CardWords is the size of a card.
const CardWords = 64

// CardOf returns the card that holds a slot.
func CardOf(a region.Addr) Card { return Card(a / (2 * CardWords)) }

// Cards returns the cards that s touches, from first up to end.
func Cards(s region.Span) (first, end Card) {
	return Card(s.Start / CardWords), Card((s.End + CardWords - 1) / CardWords)
}

// Span returns the words of c.
func (c Card) Span() region.Span { return region.Ref(c * CardWords).Extent(CardWords) }

// State is an entry of the card table. A young collection scans every card that is not clean.
type State uint8

// The states of a card.
const (
	Clean State = iota
	// Dirty says that a slot on the card has been written.
	Dirty
	// Seen says that the card may refer to young objects, but holds nothing that
	// a concurrent thread needs to see.
	Seen
	// Merged says that the card was clean, and a remembered set has named it for this pause.
	Merged State = 4
)

// CardTable has a byte for each card. A store marks the card of its own slot, not of its object's header.
type CardTable []State

// NewCardTable returns a clean table.
func NewCardTable(a *region.Arena) CardTable { return region.NewTable[State](a, int(a.End/CardWords)) }

// Mark gives a state to the card of a slot.
func (t CardTable) Mark(a region.Addr, state State) { t[CardOf(a)] = state }

// Marked reports whether the card of a slot is not clean.
func (t CardTable) Marked(a region.Addr) bool { return t[CardOf(a)] != Clean }

// Set gives a state to every card that s touches.
func (t CardTable) Set(s region.Span, state State) {
	first, end := Cards(s)
	cards := t[first:end]
	if state == Clean {
		clear(cards)
		return
	}
	for i := range cards {
		cards[i] = state
	}
}

// Next returns the first card from c up to end that is not clean, or end.
func (t CardTable) Next(c, end Card) Card { return t.next(c, end, ^uint64(0)) }

// NextDirty returns the first dirty card from c up to end, or end.
func (t CardTable) NextDirty(c, end Card) Card {
	return t.next(c, end, 0x0101010101010101*uint64(Dirty))
}

func (t CardTable) next(c, end Card, mask uint64) Card {
	for ; c < end; c += 8 {
		if eight := region.Eight(t, int(c)) & mask; eight != 0 {
			return min(c+Card(bits.TrailingZeros64(eight)/8), end)
		}
	}
	return end
}

// Count returns how many cards of s are not clean. It rounds s up to eight cards.
func (t CardTable) Count(s region.Span) (n int) {
	for c, end := Cards(s); c < end; c += 8 {
		n += bits.OnesCount64(region.Eight(t, int(c)))
	}
	return n
}

// TakeMarked cleans the cards of s that are not clean. It appends the merged ones to merged, and the others to cards.
func (t CardTable) TakeMarked(cards, merged []Card, s region.Span) (_, _ []Card) {
	first, end := Cards(s)
	for c := t.Next(first, end); c < end; c = t.Next(c, end) {
		for ; c < end && t[c] != Clean; c++ {
			if t[c] == Merged {
				merged = append(merged, c)
			} else {
				cards = append(cards, c)
			}
			t[c] = Clean
		}
	}
	return cards, merged
}
