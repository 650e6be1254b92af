package gctest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/scenario"
	"github.com/gcrig/gcrig/region"
)

// promise is a shipped scenario whose outcome Java programs rely on under any collector.
type promise struct {
	scenario string
	heap     region.Bytes
	ending   string // Of what it prints.
}

func promises() []promise {
	const small = 32 * region.MiB
	return []promise{
		{"cycle", small, "w: not cleared, w: cleared"},
		{"monitor", small, "w: not cleared, w: cleared"},
		{"interned-string", small, "w: not cleared, w: cleared"},
		{"resurrect", small, "finalizing a, a: held, a: empty"},
		{"reference-order", small, "finalizing a; w: cleared; p: not enqueued, p: not enqueued, p: enqueued"},
		{"class-unloading", small, "holding an instance, w: not cleared, holding nothing, w: cleared"},
		{"oom-recovery", 128 * region.MiB, "recovered"},
	}
}

func (s subject) keeps(t *testing.T, p promise) {
	known := catalogue.Builtin() // Scenarios name built-in collectors.
	others := slices.DeleteFunc(known.Collectors, func(c collector.Spec) bool { return strings.EqualFold(c.Name, s.Name) })
	known.Collectors = slices.Insert(others, 0, s.Spec)
	text, err := scenario.Text(p.scenario)
	if err != nil {
		t.Fatal(err)
	}
	// Without the textbook's flags, which size the generations of a larger heap.
	parsed, err := scenario.Parse(p.scenario, strings.NewReader(strings.Replace(text, "\ntextbook\n", "\n\n", 1)))
	if err != nil {
		t.Fatal(err)
	}
	performance, err := parsed.Prepare(known, scenario.Setup{Collector: s.Name, Heap: p.heap})
	if err != nil {
		t.Fatal(err)
	}
	var printed []string
	_, err = performance.Play(t.Context(), func(e scenario.Event) {
		if e.Collection == nil && e.Spaces == nil {
			printed = append(printed, e.Text)
		}
	})
	if err = errors.Join(err, performance.Close()); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(printed, ", "); !strings.HasSuffix(got, p.ending) {
		t.Errorf("it printed %q, which should end in %q", got, p.ending)
	}
}
