package region_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gcrig/gcrig/region"
)

func TestWithinAgreesWithContains(t *testing.T) {
	arena, err := region.NewArena(region.MinHeap)
	if err != nil {
		t.Fatal(err)
	}
	defer arena.Close() //nolint:errcheck // Nothing depends on it.
	rng := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		span := region.Ref(rng.Uint32() / 2).Extent(region.Words(rng.Uint32() / 2 >> rng.IntN(33)))
		var want [2]uint64
		for i := range region.Addr(128) {
			r := []region.Ref{region.Nil, span.Start - 1, span.Start, span.End - 1, span.End, region.Ref(rng.Uint32())}[rng.IntN(6)]
			if arena.SetSlot(region.Origin.Addr()+i, r.Slot()); span.Contains(r) {
				want[i/64] |= 1 << (i % 64)
			}
		}
		if got := arena.Within(region.Origin, span); got != want {
			t.Fatalf("in %v: got %x, want %x", span, got, want)
		}
	}
}
