package region

import "math/bits"

// Pack gives the set bits of s consecutive places, starting at to, and returns where
// they end. Afterwards the place of r is bases[r/BitmapWords] plus Before(r).
func (b Bitmap) Pack(s Span, to Ref, bases []Ref) Ref {
	if s.Empty() {
		return to
	}
	first, last := s.Start/BitmapWords, (s.End-1)/BitmapWords
	to -= Ref(b.Before(s.Start))
	entries := bases[first:last]
	for i, word := range b.words[first:last] {
		entries[i] = to
		to += Ref(bits.OnesCount64(word))
	}
	bases[last] = to
	return to.Plus(b.Count(Span{last * BitmapWords, s.End}))
}
