package region

import "math/bits"

// sieveCells is how many equal parts of the arena a Sieve tells apart: what two byte shuffles can look up.
const sieveCells = 128

// Sieve is a coarse set of places, against which a whole card can be tested a vector at a time.
type Sieve struct {
	rows  [16]uint8 // Cell c is bit c/16 of row c%16.
	shift uint64
}

// NewSieve returns the sieve of an arena that holds the spans.
func NewSieve(a *Arena, spans ...Span) Sieve {
	s := Sieve{shift: uint64(max(1, bits.Len32(uint32(a.End-Origin-1)/sieveCells)))}
	for _, span := range spans {
		s.Add(span)
	}
	return s
}

func (s *Sieve) cell(r Ref) Ref { return (r - Origin) >> s.shift }

// Add adds every cell that span touches.
func (s *Sieve) Add(span Span) {
	for c := s.cell(span.Start); !span.Empty() && c <= min(s.cell(span.End-1), sieveCells-1); c++ {
		s.rows[c%16] |= 1 << (c / 16)
	}
}

// siftSlowly is Sift with no vectors.
func (m Memory) siftSlowly(start Ref, s *Sieve) (low, high uint64) {
	for i := range Addr(128) {
		c := s.cell(m.Slot(start.Addr() + i).Ref())
		low, high = low>>1|high<<63, high>>1|uint64(s.rows[c%16]>>(c/16))<<63
	}
	return low, high
}
