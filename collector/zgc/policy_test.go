package zgc

import (
	"testing"
	"time"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

func TestWorthRelocating(t *testing.T) {
	for _, c := range []struct {
		name  string
		live  []region.Words // Of 100.
		limit float64
		want  int
	}{
		{"no pages", nil, 25, 0},
		{"one page frees none", []region.Words{1}, 25, 0},
		{"two fit in one", []region.Words{10, 20}, 25, 2},
		{"dense pages stay", []region.Words{10, 20, 75, 90}, 25, 2},
		{"a page that needs another is left out", []region.Words{40, 50, 60}, 25, 2},
		{"until the next makes up for it", []region.Words{30, 40, 60, 60}, 25, 4},
		{"one in four is not over 25%", []region.Words{70, 70, 70, 70}, 25, 0},
		{"but is over 5%", []region.Words{70, 70, 70, 70}, 5, 4},
		{"a limit of 100 relocates nothing", []region.Words{1, 1, 1}, 100, 0},
	} {
		if got := worthRelocating(c.live, 100, c.limit); got != c.want {
			t.Errorf("%s: got %d pages, want %d", c.name, got, c.want)
		}
	}
}

// steadyPolicy has 1000 pages. Each second mutators have taken 100, and there has been a
// major cycle of 1 s and a minor one of 0.25 s. The last left 100 pages in use, all old.
func steadyPolicy(t *testing.T, values map[string]string, seconds int) *policy {
	s, err := option.NewSet(options(), values)
	if err != nil {
		t.Fatal(err)
	}
	p := newPolicy(s, generational.In(s), 1000)
	for i := range seconds {
		u := usage{now: time.Duration(i+1) * time.Second, available: 900, old: 100, taken: int64(i+1) * 100}
		p.sample(u)
		p.started = usage{now: u.now - time.Second/4}
		p.ended(minor, u)
		p.started = usage{now: u.now - time.Second, taken: u.taken}
		p.ended(major, u)
	}
	return p
}

func TestStartRules(t *testing.T) {
	type values = map[string]string
	single := values{generational.Name: "false"}
	for _, c := range []struct {
		name           string
		options        values
		seconds, later int
		available, old int
		taken          int64 // Since the last cycle began.
		want           plan
	}{
		{"under a tenth is used", nil, 0, 0, 901, 0, 99, plan{}},
		{"a tenth is used", nil, 0, 0, 900, 0, 100, plan{major, warmup}},
		{"three tenths are used, after two cycles", nil, 2, 0, 700, 100, 200, plan{major, warmup}},
		{"room for a minor cycle at twice the rate", nil, 5, 0, 66, 100, 1, plan{}},
		{"no room for it", nil, 5, 0, 65, 100, 1, plan{minor, allocationRate}},
		{"room for a major cycle", single, 5, 0, 216, 0, 1, plan{}},
		{"no room for that", single, 5, 0, 215, 0, 1, plan{major, allocationRate}},
		{"old has taken a third of what was free", nil, 5, 0, 215, 400, 1, plan{major, allocationRate}},
		{"nearly full", values{spikeTolerance.Name: "0"}, 5, 0, 50, 100, 1, plan{minor, highUsage}},
		{"full, and nobody allocates", nil, 5, 0, 0, 100, 0, plan{}},
		{"grown, too soon", nil, 5, 48, 800, 200, 0, plan{}},
		{"grown, and cheap by now", nil, 5, 49, 800, 200, 0, plan{major, proactiveCycle}},
		{"idle for five minutes", nil, 5, 300, 900, 100, 0, plan{major, proactiveCycle}},
		{"not proactive", values{proactive.Name: "false"}, 5, 300, 900, 100, 0, plan{}},
		{"the timer", values{collectionInterval.Name: "2"}, 5, 2, 900, 100, 0, plan{major, timer}},
	} {
		p := steadyPolicy(t, c.options, c.seconds)
		u := usage{time.Duration(c.seconds+c.later) * time.Second, c.available, c.old, p.started.taken + c.taken}
		if got := p.decide(u); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
