package calibrate_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/calibrate"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/sched"
)

func TestFitFindsTheCostsBehindItsSamples(t *testing.T) {
	prior, rng := sched.DefaultCosts(), rand.New(rand.NewPCG(1, 2))
	want := prior
	want[sched.Load], want[sched.CopyObject] = prior[sched.Load]*3, prior[sched.CopyObject]/2
	samples := make([]calibrate.Sample, 500)
	for i := range samples {
		for range 2 {
			op := sched.Op(rng.IntN(int(sched.Wake))) // No sample wakes a thread.
			n := 1 + rng.Int64N(1e11/int64(want[op]))
			samples[i].Counts[op] += n
			samples[i].Time += time.Duration(n * int64(want[op]) / 1000)
		}
	}
	got, err := calibrate.Fit(samples, prior)
	for op := range sched.Ops {
		if err != nil || math.Abs(float64(got[op])/float64(want[op])-1) > 0.02 {
			t.Errorf("%v costs %d, want %d (%v)", op, got[op], want[op], err)
		}
	}
}

func TestMeasureTellsPausesFromTheRest(t *testing.T) {
	config := run.Config{Collector: "serial", Workload: "queue", Mutators: 1, Ops: new(int64(400_000))}
	samples, err := calibrate.Measure(t.Context(), catalogue.Builtin(), []run.Config{config}, func() {})
	if err != nil || len(samples) != 2 {
		t.Fatal(samples, err)
	}
	pauses, rest := samples[0].Counts, samples[1].Counts
	if pauses[sched.CopyObject] == 0 || pauses[sched.Allocate] != 0 || rest[sched.CopyObject] != 0 || rest[sched.Allocate] != 450_000 {
		t.Errorf("pauses %v, the rest %v", pauses, rest)
	}
}

func TestErrorsEitherWayDoNotCancel(t *testing.T) {
	one, two := calibrate.Totals{Pauses: 1, Pause: 1, Wall: 1}, calibrate.Totals{Pauses: 1, Pause: 2, Wall: 1}
	var text strings.Builder
	err := calibrate.Tabulate(&text, []calibrate.Comparison{{Real: one, Simulated: two, Took: 2}, {Real: two, Simulated: one, Took: 8}})
	if got := strings.Join(strings.Fields(text.String()), " "); err != nil || !strings.HasSuffix(got, "mean 1.00 1.00 1.00 4.0 typical error, either way 0% 100% 0%") {
		t.Error(got, err)
	}
}
