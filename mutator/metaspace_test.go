package mutator

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/region"
)

func TestThresholdPolicy(t *testing.T) {
	const m = region.MiB
	p := thresholdPolicy{threshold: 20 * m, least: 20 * m, most: 200 * m, minFree: 40, maxFree: 70, smallStep: 320 * region.KiB, largeStep: 5 * m}
	for _, step := range []struct {
		why                      string
		committed, request, want region.Bytes
	}{
		{"40% is free already", 12 * m, 0, 20 * m},
		{"too small a rise", 12*m + 64*region.KiB, 0, 20 * m},
		{"a rise to 40% free", 72 * m, 0, 120 * m},
		{"no fall the first time", 0, 0, 120 * m},
		{"a fall by 10% of the excess", 0, 0, 110 * m},
		{"by 40%", 0, 0, 74 * m},
		{"by all, to 70% free", 9 * m, 0, 30 * m},
		{"the large step", 30 * m, m, 35 * m},
		{"the small step", 35 * m, 1, 35*m + 320*region.KiB},
		{"the request and the small step", 40 * m, 10 * m, 50*m + 320*region.KiB},
		{"no more than the limit", 190 * m, 0, 200 * m},
	} {
		if step.request > 0 {
			p.expand(step.committed, step.request)
		} else {
			p.collected(step.committed)
		}
		if p.threshold != step.want {
			t.Fatalf("%s: threshold %v, want %v", step.why, p.threshold, step.want)
		}
	}
}

func TestThePoolCommitsJustTheGranulesInUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pool chunkPool
		var held []chunk
		for _, n := range rapid.SliceOfN(rapid.IntRange(1, 1<<17), 50, 200).Draw(t, "steps") {
			if n%3 == 0 && len(held) > 0 {
				i := n % len(held)
				pool.give(held[i])
				held = slices.Delete(held, i, i+1)
			} else if c, ok := pool.take(chunkSize(n%5, region.Bytes(n)), region.MiB); ok {
				if held = append(held, c); c.size < region.Bytes(n) {
					t.Fatalf("a chunk of %v for %d bytes", c.size, n)
				}
			}
			var want region.Bytes
			granules := map[*granule]region.Bytes{}
			for _, c := range held {
				if c.granule == nil {
					want += c.size
				} else if granules[c.granule] += c.size; granules[c.granule] > granuleBytes {
					t.Fatal("a granule is overfull")
				}
			}
			if want += region.Bytes(len(granules)) * granuleBytes; pool.committed != want || want > region.MiB {
				t.Fatalf("%v is committed, want %v", pool.committed, want)
			}
		}
	})
}

func TestStringsWithOneHashAreForgottenSingly(t *testing.T) {
	r := references{strings: newStringTable(), table: []reference{{}, {}, {sameHash: 1}, {sameHash: 2}}}
	r.strings.byHash[0] = 3
	if r.forgetString(2); r.table[3].sameHash != 1 {
		t.Error("the chain is broken")
	}
	if r.forgetString(3); r.strings.byHash[0] != 1 {
		t.Error("the chain has lost its head")
	}
	if r.forgetString(1); len(r.strings.byHash) != 0 {
		t.Error("an empty chain is kept")
	}
}
