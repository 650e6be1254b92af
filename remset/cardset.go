package remset

import (
	"iter"
	"slices"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// CardSet is a region's remembered set: the cards that may refer into it. It is a
// list, rid of repeats whenever it fills, until a bitmap of all cards is smaller.
type CardSet struct {
	lock      *sched.Mutex
	list      []Card
	bits      CardBits // In use if dense.
	dense     bool
	bitsWords int
	count     int // Of the bits.
}

// NewCardSet returns an empty set.
func NewCardSet(machine *sched.Machine, a *region.Arena) *CardSet {
	return &CardSet{lock: machine.NewMutex("a remembered set"), bitsWords: cardBitWords(a)}
}

// Add adds cards. Threads may call it together, but not with the other methods.
func (s *CardSet) Add(cards []Card) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.dense && len(s.list)+len(cards) > cap(s.list) {
		s.makeRoom(len(cards))
	}
	if !s.dense {
		s.list = append(s.list, cards...)
		return
	}
	s.setBits(cards)
}

func (s *CardSet) setBits(cards []Card) {
	for _, c := range cards {
		s.count += int(^s.bits[c/64] >> (c % 64) & 1)
		s.bits[c/64] |= 1 << (c % 64)
	}
}

func (s *CardSet) makeRoom(n int) {
	if len(s.list)+n > s.bitsWords/2 {
		if s.bits == nil {
			s.bits = make(CardBits, s.bitsWords)
		}
		s.setBits(s.list)
		s.list, s.dense = s.list[:0], true
		return
	}
	slices.Sort(s.list)
	s.list = slices.Compact(s.list)
	s.list = slices.Grow(s.list, len(s.list)+n)
}

// Len returns the number of entries. A list may hold a card more than once.
func (s *CardSet) Len() int { return len(s.list) + s.count }

// Has reports whether c is in the set.
func (s *CardSet) Has(c Card) bool {
	if s.dense {
		return s.bits.Has(c)
	}
	return slices.Contains(s.list, c)
}

// All yields the entries.
func (s *CardSet) All() iter.Seq[Card] {
	if !s.dense {
		return slices.Values(s.list)
	}
	return func(yield func(Card) bool) {
		end := Card(len(s.bits) * 64)
		for c := s.bits.Next(0, end); c < end && yield(c); {
			c = s.bits.Next(c+1, end)
		}
	}
}

// Clear empties the set. It keeps its memory, so that Go's collector stays idle.
func (s *CardSet) Clear() {
	if s.dense {
		clear(s.bits)
	}
	s.list, s.dense, s.count = s.list[:0], false, 0
}

// Footprint returns the memory that the set holds.
func (s *CardSet) Footprint() region.Bytes { return region.Bytes(4*cap(s.list) + 8*len(s.bits)) }
