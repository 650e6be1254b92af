package region

import (
	"math/bits"
	"sync/atomic"
)

// BitmapWords is the number of heap words that one word of a Bitmap covers.
const BitmapWords = 64

// Bitmap has a bit for each word of the arena. A marked object has the bits of
// all its words set, so live bytes and dead runs can be read off with no walk.
type Bitmap struct{ words []uint64 }

// NewBitmap returns a clear bitmap.
func NewBitmap(a *Arena) Bitmap { return Bitmap{NewTable[uint64](a, int(a.End/BitmapWords)+1)} }

// Get reports whether the bit of r is set.
func (b Bitmap) Get(r Ref) bool { return b.words[r/64]>>(r%64)&1 != 0 }

// head returns the bits of s that lie in its first word, and the rest of s.
func head(s Span) (mask uint64, rest Span) {
	n := min(s.End-s.Start, 64-s.Start%64)
	return ^uint64(0) >> ((64 - n) % 64) << (s.Start % 64), Span{s.Start + n, s.End}
}

// Set sets the bits of s. No other thread may be writing nearby.
func (b Bitmap) Set(s Span) {
	for s.Start < s.End {
		mask, rest := head(s)
		b.words[s.Start/64] |= mask
		s = rest
	}
}

// Claim sets the bits of s, first to last, unless another thread has set the first.
func (b Bitmap) Claim(s Span) bool {
	mask, rest := head(s)
	if atomic.OrUint64(&b.words[s.Start/64], mask)>>(s.Start%64)&1 != 0 {
		return false
	}
	for s = rest; s.Start < s.End; s = rest {
		mask, rest = head(s)
		atomic.OrUint64(&b.words[s.Start/64], mask)
	}
	return true
}

// Clear clears the bits of s. No other thread may be writing nearby.
func (b Bitmap) Clear(s Span) {
	for s.Start < s.End {
		if whole := (s.End - s.Start) / 64; s.Start%64 == 0 && whole > 0 {
			clear(b.words[s.Start/64:][:whole])
			s.Start += whole * 64
			continue
		}
		mask, rest := head(s)
		b.words[s.Start/64] &^= mask
		s = rest
	}
}

// Count returns the number of set bits in s.
func (b Bitmap) Count(s Span) Words {
	n := 0
	for s.Start < s.End {
		if whole := (s.End - s.Start) / 64; s.Start%64 == 0 && whole > 0 {
			for _, word := range b.words[s.Start/64:][:whole] {
				n += bits.OnesCount64(word)
			}
			s.Start += whole * 64
			continue
		}
		mask, rest := head(s)
		n += bits.OnesCount64(b.words[s.Start/64] & mask)
		s = rest
	}
	return Words(n)
}

// Before returns the number of set bits below r among the BitmapWords that hold it.
func (b Bitmap) Before(r Ref) Words { return Words(bits.OnesCount64(b.words[r/64] & (1<<(r%64) - 1))) }

// NextSet returns the first word of s whose bit is set, or s.End.
func (b Bitmap) NextSet(s Span) Ref { return b.next(s, 0) }

// NextClear returns the first word of s whose bit is clear, or s.End.
func (b Bitmap) NextClear(s Span) Ref { return b.next(s, ^uint64(0)) }

func (b Bitmap) next(s Span, flip uint64) Ref {
	for r := s.Start; r < s.End; r = (r | 63) + 1 {
		if word := (b.words[r/64] ^ flip) >> (r % 64); word != 0 {
			return min(r+Ref(bits.TrailingZeros64(word)), s.End)
		}
	}
	return s.End
}

// NextRun returns the first run of set bits in s. It is empty if there is none.
func (b Bitmap) NextRun(s Span) Span {
	start := b.NextSet(s)
	return Span{start, b.NextClear(Span{start, s.End})}
}
