package region_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/region"
)

func TestAFreeListGivesTheBestFitThatLeavesAChunk(t *testing.T) {
	a := newArena(t, 4*region.MiB)
	sizes := rapid.Map(rapid.OneOf(rapid.IntRange(3, 10), rapid.IntRange(60, 68), rapid.IntRange(252, 262), rapid.IntRange(3, 2000)),
		func(n int) region.Words { return region.Words(n) })
	rapid.Check(t, func(t *rapid.T) {
		lists, top := region.NewFreeList(a.Memory), a.Start
		var chunks []region.Span
		for range 60 {
			var taken region.Span
			switch size, action := sizes.Draw(t, "size"), rapid.IntRange(0, 3).Draw(t, "action"); {
			case action < 2 || len(chunks) == 0:
				lists.Add(top.Extent(size))
				chunks, top = append(chunks, top.Extent(size)), top.Plus(size)
			case action == 2:
				chunk := rapid.SampledFrom(chunks).Draw(t, "chunk")
				if taken = lists.Remove(chunk.Start); taken != chunk {
					t.Fatalf("removed %v, want %v", taken, chunk)
				}
			default:
				var best region.Words
				for _, chunk := range chunks {
					if n := chunk.Words(); (n == size || n >= size+region.MinChunk) && (best == 0 || n < best) {
						best = n
					}
				}
				if taken = lists.BestFit(size); taken.Words() != best || best > 0 && !slices.Contains(chunks, taken) {
					t.Fatalf("for %d words got %v, want a free chunk of %d", size, taken, best)
				}
			}
			chunks = slices.DeleteFunc(chunks, func(chunk region.Span) bool { return chunk == taken })
			var free, largest region.Words
			for _, chunk := range chunks {
				free, largest = free+chunk.Words(), max(largest, chunk.Words())
			}
			if lists.Free() != free || lists.Largest() != largest {
				t.Fatalf("free %d, want %d; largest %d, want %d", lists.Free(), free, lists.Largest(), largest)
			}
		}
	})
}

func TestAChunkCanBeTheLargestHeap(t *testing.T) {
	a := newArena(t, region.MaxHeap)
	lists := region.NewFreeList(a.Memory)
	lists.Add(a.Span)
	if end, got := a.After(a.Start, a.Shape(a.Start)), lists.BestFit(region.MinChunk); end != a.End || got != a.Span {
		t.Errorf("it ends at %v, and is given as %v", end, got)
	}
}
