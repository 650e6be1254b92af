package cms

import (
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

func given(t *testing.T, values map[string]string) *option.Set {
	t.Helper()
	s, err := option.NewSet(Spec.Accepted(), values)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestWhatStartsACycle(t *testing.T) {
	only := map[string]string{occupancyOnly.Name: "true"}
	for _, c := range []struct {
		options      map[string]string
		usedPercent  region.Words
		cycle        time.Duration // Of the last one, if any. Old then fills by 1% a second.
		unguaranteed bool
		want         string
	}{
		{nil, 49, 0, false, ""},
		{nil, 50, 0, false, "bootstrap"},
		{nil, 80, 15 * time.Second, false, ""},
		{nil, 80, 18 * time.Second, false, "would fill"},
		{only, 80, time.Hour, false, ""},
		{only, 91, 0, false, ""},
		{only, 93, 0, false, "initiating occupancy"},
		{only, 10, 0, true, "may fail"},
		{map[string]string{initiatingOccupancy.Name: "30"}, 31, 0, false, "initiating occupancy"},
		{map[string]string{triggerRatio.Name: "0", occupancyOnly.Name: "true"}, 61, 0, false, "initiating occupancy"},
	} {
		const percent = 10_000
		trigger := newTrigger(given(t, c.options))
		if c.cycle > 0 {
			trigger.youngCollected(time.Second, 100*percent)
			trigger.youngCollected(2*time.Second, 99*percent)
			trigger.cycleEnded(c.cycle)
		}
		got := trigger.reason(oldState{free: (100 - c.usedPercent) * percent, capacity: 100 * percent, guaranteed: !c.unguaranteed})
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestPrecleaningGoesOnWhileItPays(t *testing.T) {
	p := newPrecleanPolicy(given(t, map[string]string{maxAbortableLoops.Name: "9"}))
	for _, c := range []struct {
		passes, cards, earlier int
		want                   bool
	}{{1, 1001, 0, true}, {1, 1000, 0, false}, {2, 2000, 3000, true}, {2, 2001, 3000, false}, {3, 2000, 9000, false}} {
		if p.anotherPass(c.passes, c.cards, c.earlier) != c.want {
			t.Errorf("%+v", c)
		}
	}
	for _, c := range []struct {
		sampling     bool
		eden, rounds int
		elapsed      time.Duration
		want         bool
	}{{true, 49, 8, 5 * time.Second, false}, {true, 51, 0, 0, true}, {false, 99, 0, 0, false}, {false, 0, 9, 0, true}, {false, 0, 0, 6 * time.Second, true}} {
		if got := p.abort(c.sampling, c.eden, c.elapsed, c.rounds); (got != "") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
