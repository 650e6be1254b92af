package region

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFitsChooseAsTheyAreDefined(t *testing.T) {
	arena, err := NewArena(MiB)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = arena.Close() })
	for name, c := range map[string]struct {
		fit    Fit
		better func(size Words, a, b Span) bool // a should have been chosen before b.
	}{
		"first": {NewFirstFit(arena), func(_ Words, a, b Span) bool { return a.Start < b.Start }},
		"best":  {NewFreeList(arena.Memory), func(_ Words, a, b Span) bool { return a.Words() < b.Words() }},
		"classes": {NewSizeClasses(arena.Memory), func(size Words, a, b Span) bool {
			return sizeClass(size-1) < sizeClass(a.Words()) && sizeClass(a.Words()) < sizeClass(b.Words())
		}},
	} {
		rng := rand.New(rand.NewPCG(1, 2))
		someSize := func() Words { return Words(1 + rng.IntN(2<<rng.IntN(11))) }
		for range 5 {
			c.fit.Reset()
			var free []Span
			for rest := arena.Span; rest.Words() > 4096; {
				var chunk Span
				chunk, rest = rest.Cut(someSize() + MinChunk)
				c.fit.Add(chunk)
				free = append(free, chunk)
			}
			for range 1000 {
				size := someSize()
				got := c.fit.Take(size)
				for _, other := range free {
					if other.Words() >= size && (got.Empty() || c.better(size, other, got)) {
						t.Fatalf("%s fit for %d words took %v, and not %v", name, size, got, other)
					}
				}
				if got.Empty() {
					continue
				}
				i := slices.Index(free, got)
				if i < 0 || got.Words() < size {
					t.Fatalf("%s fit for %d words took %v, which is too small or not free", name, size, got)
				}
				free = slices.Delete(free, i, i+1)
				if _, rest := got.Cut(size); rest.Words() >= MinChunk {
					c.fit.Add(rest)
					free = append(free, rest)
				}
			}
		}
	}
}
