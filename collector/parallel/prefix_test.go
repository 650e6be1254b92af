package parallel

import (
	"math"
	"slices"
	"testing"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

func TestDeadWoodLimitIsHotSpots(t *testing.T) {
	p := prefix{deadRatio: 0.01}
	for density, want := range map[float64]float64{0: 0.01, 0.25: 0.0747, 0.5: 0.0985, 1: 0.01} {
		if got := p.deadLimit(density); math.Abs(got-want) > 5e-5 {
			t.Errorf("at density %v: %v, want %v", density, got, want)
		}
	}
}

func TestDensePrefix(t *testing.T) {
	for _, c := range []struct {
		name       string
		live       []region.Words // Of regions of 100 words.
		size, dead region.Words
	}{
		{"full regions stay", []region.Words{100, 100, 100, 0, 0, 100, 0, 0, 0, 0}, 300, 0},
		{"nearly full ones keep their dead wood", []region.Words{99, 98, 97, 20, 0, 100, 0, 0, 0, 0}, 300, 6},
		{"an empty start is reclaimed", []region.Words{0, 100, 100, 100, 100, 0, 0, 0, 0, 0}, 0, 0},
		{"moving pays when there is little garbage", []region.Words{90, 100, 100, 100, 100, 100, 100, 100, 100, 95}, 0, 0},
	} {
		var regions []summary
		for _, live := range c.live {
			regions = append(regions, summary{live, 100 - live})
		}
		p := prefix{capacity: 1000, deadRatio: 0.01}
		if size, dead := p.choose(regions); size != c.size || dead != c.dead {
			t.Errorf("%s: %d words with %d dead, want %d with %d", c.name, size, dead, c.size, c.dead)
		}
	}
}

func TestMaximalCompactions(t *testing.T) {
	p := prefix{first: 3, interval: 20, onSystemGC: true}
	asked := map[int]mutator.Cause{30: mutator.SystemGC, 31: mutator.LastDitch}
	var got []int
	for n := 1; n <= 60; n++ {
		if p.maximal(asked[n]) != "" {
			got = append(got, n)
		}
	}
	if want := []int{3, 24, 30, 31, 52}; !slices.Equal(got, want) {
		t.Errorf("maximal at %v, want %v", got, want)
	}
}
