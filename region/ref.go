// Package region is memory: the mapped arena, references and object shapes,
// regions, bitmaps, and the bump and free-list allocators. All unsafe address
// arithmetic is here.
package region

import "fmt"

// Ref is the place of an object, as an index of 8-byte words. It reaches 32 GiB.
type Ref uint32

const (
	// Nil refers to no object.
	Nil Ref = 0
	// Origin is the arena's first word. Touching what lies below it faults.
	Origin Ref = 2048
)

// Slot is what a reference field holds: a Ref, and in its top bits any colour
// that the collector gives it.
type Slot uint32

// ColourShift is the position of a Slot's three colour bits. A collector that
// uses them limits the heap to 4 GiB.
const ColourShift = 29

// Ref decodes a slot that has no colour.
func (s Slot) Ref() Ref { return Ref(s) }

// Slot encodes r with no colour.
func (r Ref) Slot() Slot { return Slot(r) }

// Addr is the place of a slot, as an index of 4-byte units.
type Addr uint64

// Field numbers the reference fields of an instance, from 0.
type Field uint32

// Addr returns the place of r's first byte.
func (r Ref) Addr() Addr { return Addr(r) * 2 }

// Field returns the place of a reference field of the instance r.
func (r Ref) Field(f Field) Addr { return Addr(r)*2 + 2 + Addr(f) }

// Element returns the place of an element of the reference array r.
func (r Ref) Element(i int) Addr { return Addr(r)*2 + 3 + Addr(i) }

// Word returns the word that holds a.
func (a Addr) Word() Ref { return Ref(a / 2) }

// Plus returns the place n words after r.
func (r Ref) Plus(n Words) Ref { return r + Ref(n) }

// nearWords is the distance within which an object is likely to be cached along with another.
const nearWords = 40

// Near reports whether r lies close to other.
func (r Ref) Near(other Ref) bool { return r-other+nearWords < 2*nearWords }

// Distance returns how far apart two places are.
func (r Ref) Distance(other Ref) Words { return Words(min(r-other, other-r)) }

func (r Ref) String() string {
	if r == Nil {
		return "nil"
	}
	return fmt.Sprintf("@%#x", uint32(r))
}

// Words counts 8-byte words.
type Words uint32

// Bytes returns n in bytes.
func (n Words) Bytes() Bytes { return Bytes(n) * 8 }

// Bytes counts bytes.
type Bytes int64

// Units of size.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
)

// Words returns the whole words in n, which must be under 32 GiB.
func (n Bytes) Words() Words { return Words(n / 8) }

// String gives n exactly, as a size is typed: 192m.
func (n Bytes) String() string {
	for i, unit := range []Bytes{GiB, MiB, KiB} {
		if n != 0 && n%unit == 0 {
			return fmt.Sprintf("%d%c", int64(n/unit), "gmk"[i])
		}
	}
	return fmt.Sprint(int64(n))
}

// Span is the words from Start up to End.
type Span struct{ Start, End Ref }

// Extent returns the span of n words at r.
func (r Ref) Extent(n Words) Span { return Span{r, r + Ref(n)} }

// Words returns the length of s.
func (s Span) Words() Words { return Words(s.End - s.Start) }

// Bytes returns the length of s.
func (s Span) Bytes() Bytes { return s.Words().Bytes() }

// Empty reports whether s has no words.
func (s Span) Empty() bool { return s.Start == s.End }

// Contains reports whether r lies in s.
func (s Span) Contains(r Ref) bool { return r-s.Start < s.End-s.Start }

// Cut returns the first n words of s, or all if it is shorter, and the rest.
func (s Span) Cut(n Words) (head, tail Span) {
	middle := s.Start.Plus(min(n, s.Words()))
	return Span{s.Start, middle}, Span{middle, s.End}
}

// AppendPieces cuts s into pieces of n words and appends them to pieces.
func (s Span) AppendPieces(pieces []Span, n Words) []Span {
	for !s.Empty() {
		var piece Span
		piece, s = s.Cut(n)
		pieces = append(pieces, piece)
	}
	return pieces
}
