package region_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gcrig/gcrig/region"
)

func TestASievePassesTheSlotsThatReferIntoItsCells(t *testing.T) {
	const cell = region.Words(8 * region.MiB / 8 / 128)
	arena, err := region.NewLazyArena(8 * region.MiB)
	if err != nil {
		t.Fatal(err)
	}
	defer arena.Close() //nolint:errcheck // Nothing depends on it.
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		first := region.Words(rng.IntN(128))
		span := region.Origin.Plus(first * cell).Extent(region.Words(rng.IntN(129-int(first))) * cell)
		sieve := region.NewSieve(arena, span)
		var want [2]uint64
		for i := range region.Addr(128) {
			r := []region.Ref{region.Nil, span.Start - 1, span.Start, span.End - 1, span.End, region.Ref(rng.Uint32() >> rng.IntN(16))}[rng.IntN(6)]
			if arena.SetSlot(region.Origin.Addr()+i, r.Slot()); span.Contains(r) {
				want[i/64] |= 1 << (i % 64)
			}
		}
		if low, high := arena.Sift(region.Origin, &sieve); [2]uint64{low, high} != want {
			t.Fatalf("in %v: got %x %x, want %x", span, low, high, want)
		}
	}
}
