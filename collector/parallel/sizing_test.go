package parallel

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const mib = region.Words(region.MiB / 8)

// newPolicy returns the policy and first spaces of a young generation of 64 MiB.
func newPolicy(t *testing.T, values map[string]string) (*sizing, spaces) {
	t.Helper()
	s, err := option.NewSet(Spec.Options, values)
	if err != nil {
		t.Fatal(err)
	}
	eden := region.Origin.Extent(48 * mib)
	first := spaces{eden, eden.End.Extent(8 * mib), eden.End.Plus(8 * mib).Extent(8 * mib)}
	p, err := newSizing(s, generation.Layout{Grid: region.NewGrid(mib / 2), Eden: eden, Survivors: [2]region.Span{first.from, first.to}})
	if err != nil {
		t.Fatal(err)
	}
	return p, first
}

func TestSizing(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		name            string
		options         map[string]string
		scavenges       int // One every 100 ms.
		pause, major    time.Duration
		each            scavenge
		threshold       int
		eden, survivors float64 // In MiB, once they have settled.
	}{
		{"nothing adapts at first", nil, 4, ms, 0, scavenge{survived: mib}, 7, 48, 8},
		{"survivor spaces shrink to fit", nil, 5, ms, 0, scavenge{survived: mib - 1}, 6, 62, 1},
		{"overflow counts what was promoted", nil, 5, ms, 90 * ms, scavenge{survived: 8 * mib, promoted: 4*mib - 1, overflowed: true}, 6, 40, 12},
		{"a survivor space is at most a third", nil, 20, ms, 90 * ms, scavenge{survived: 30 * mib}, 1, 22, 21},
		{"SurvivorRatio limits it", map[string]string{"SurvivorRatio": "6"}, 5, ms, 0, scavenge{survived: 30 * mib}, 6, 48, 8},
		{"costly full collections raise the threshold", nil, 30, ms, 50 * ms, scavenge{survived: mib - 1}, 15, 62, 1},
		{"level costs leave it", nil, 30, 20 * ms, 21 * ms, scavenge{survived: mib - 1}, 7, 62, 1},
		{"a threshold of 0 stays", map[string]string{"MaxTenuringThreshold": "0"}, 6, ms, 0, scavenge{}, 0, 63, 0.5},
		{"a missed pause goal takes 5% a step", map[string]string{"MaxGCPauseMillis": "5"}, 6, 6 * ms, 0, scavenge{}, 5, 43, 0.5},
		{"NewSize stops that", map[string]string{"MaxGCPauseMillis": "5", "NewSize": "32m"}, 50, 6 * ms, 0, scavenge{}, 1, 31, 0.5},
		{"throughput grows eden by the minor share", map[string]string{"GCTimeRatio": "99"}, 5, 10 * ms, 70 * ms, scavenge{}, 8, 54, 0.5},
		{"footprint shrinks it", map[string]string{"GCTimeRatio": "9"}, 5, ms, 0, scavenge{oldFree: 48 * mib}, 6, 46.5, 0.5},
	} {
		p, s := newPolicy(t, c.options)
		if c.major > 0 {
			p.major.add(100*ms-c.major, 100*ms)
		}
		for range c.scavenges {
			c.each.end += 100 * ms
			c.each.start = c.each.end - c.pause
			p.adapt(c.each)
		}
		for range 4 {
			s = p.place(spaces{s.eden, s.to, s.from}, s.to.Start)
		}
		eden, survivors := float64(s.eden.Words())/float64(mib), float64(s.to.Words())/float64(mib)
		if p.threshold != c.threshold || eden != c.eden || survivors != c.survivors {
			t.Errorf("%s: threshold %d, eden %v, survivors %v; want %d, %v, %v", c.name, p.threshold, eden, survivors, c.threshold, c.eden, c.survivors)
		}
	}
}

func TestSpacesNeverOverlapOrLoseSurvivors(t *testing.T) {
	p, s := newPolicy(t, nil)
	rng := rand.New(rand.NewPCG(1, 1))
	below := func(n region.Words) region.Words { return region.Words(rng.Uint32N(uint32(n))) }
	for range 10_000 {
		p.eden, p.survivor = p.roundDown(below(64*mib)), p.roundDown(below(p.mostSurvivor))
		survivors := s.to.Start.Extent(below(s.to.Words() + 1))
		s = p.place(spaces{s.eden, s.to, s.from}, survivors.End)
		low, high := s.from, s.to
		if low.Start > high.Start {
			low, high = high, low
		}
		ordered := s.eden.Start < s.eden.End && s.eden.End <= low.Start && low.Start < low.End &&
			low.End <= high.Start && high.Start < high.End && high.End <= p.young.End
		if !ordered || s.from.Start != survivors.Start || s.from.End < survivors.End {
			t.Fatalf("%+v, with survivors in %v", s, survivors)
		}
	}
}
