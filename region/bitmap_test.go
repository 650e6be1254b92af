package region_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/region"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestABitmapActsAsASliceOfBools(t *testing.T) {
	const words = 300
	a := newArena(t, region.MaxHeap)
	bits := region.NewBitmap(a)
	for _, base := range []region.Ref{a.Start, a.End - words} {
		rapid.Check(t, func(t *rapid.T) {
			bits.Clear(base.Extent(words))
			model := make([]bool, words)
			for range 20 {
				from := rapid.IntRange(0, words-1).Draw(t, "from")
				part := model[from : from+rapid.IntRange(1, words-from).Draw(t, "length")]
				s := base.Plus(region.Words(from)).Extent(region.Words(len(part)))
				next := func(from int, value bool) int {
					return from + slices.Index(append(slices.Clone(part[from:]), value), value)
				}
				start, count := next(0, true), 0
				for i, set := range part {
					if set != bits.Get(s.Start+region.Ref(i)) {
						t.Fatalf("bit %d of %v is not %v", i, s, set)
					} else if set {
						count++
					}
				}
				run := region.Span{Start: s.Start + region.Ref(start), End: s.Start + region.Ref(next(start, false))}
				if bits.NextRun(s) != run || int(bits.Count(s)) != count || bits.Before(s.Start) != bits.Count(region.Span{Start: s.Start &^ 63, End: s.Start}) {
					t.Fatalf("%v: run %v, want %v; count %d, want %d", s, bits.NextRun(s), run, bits.Count(s), count)
				}

				action := rapid.SampledFrom([]string{"clear", "set", "claim"}).Draw(t, "action")
				switch {
				case action == "clear":
					bits.Clear(s)
				case action == "set":
					bits.Set(s)
				case part[0]:
					if part = nil; bits.Claim(s.Start.Extent(1)) {
						t.Fatalf("%v was claimed twice", s)
					}
				case !bits.Claim(s):
					t.Fatalf("%v could not be claimed", s)
				}
				for i := range part {
					part[i] = action != "clear"
				}
			}
		})
	}
}
