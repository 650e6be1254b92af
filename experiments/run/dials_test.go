package run_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// dialled runs config with options such as "Name=value Other=value".
func dialled(t *testing.T, config run.Config, options string) *results.Set {
	t.Helper()
	config.Options = map[string]string{}
	for setting := range strings.FieldsSeq(options) {
		name, value, _ := strings.Cut(setting, "=")
		config.Options[name] = value
	}
	outcome, err := run.Once(t.Context(), catalogue.Builtin(), config)
	if err != nil || outcome.Err != nil {
		t.Fatal(options, err, outcome.Err)
	}
	return outcome.Results
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > want/50 {
		t.Errorf("%s is %.0f, want %.0f", what, got, want)
	}
}

func TestDialsSetAllocationAndCompute(t *testing.T) {
	const node = 24
	for _, c := range []struct {
		workload, options string
		size              int
		ops               int64
		bytes             float64
		compute           time.Duration
	}{
		{"gcold", "", 3840, 0, 3840 << 10, 0},
		{"gcold", "GCOldRatio=4 GCOldCompute=5000000", 512, 10, 512<<10 + 10*(2500*416+250_000), 50 * time.Millisecond},
		{"synthetic", "PayloadMinBytes=500 PayloadMaxBytes=500", 10_000, 0, 10_000 * (4 + node + 512), 0},
		// The doublings have the means 96, 192, 384 and 768, to which come a header and padding.
		{"synthetic", "ItemsPerRequest=40 PayloadMinBytes=64 PayloadMaxBytes=1k ComputePerRequest=50000", 1, 1000, 40_000 * (node + 360 + 15.5), 50 * time.Millisecond},
	} {
		config := run.Config{Workload: c.workload, Collector: "nogc", Mutators: 1, Size: &c.size, Ops: &c.ops, Heap: 20 * region.MiB,
			SimCores: 1, Costs: &sched.Costs{sched.Compute: 1000}}
		row := dialled(t, config, c.options).Runs[0]
		near(t, c.options+": allocation", float64(row.AllocatedBytes.Or(0)), c.bytes)
		if wall := row.Wall.Or(0); wall != c.compute {
			t.Errorf("%s: it took %v", c.options, wall)
		}
	}
}

func TestDialledWorkloadsAgreeUnderEveryCollector(t *testing.T) {
	for _, c := range []struct {
		workload, options string
		size              int
		ops               int64
	}{
		{"gcold", "GCOldMutations=501 GCOldRatio=8", 100, 3},
		{"synthetic", "SharedPercent=50 PopularPercent=20 MutationsPerRequest=2.5 Lifetime=heavy-tailed SurvivalPercent=20", 500, 1500},
	} {
		config := run.Config{Workload: c.workload, Mutators: 3, Size: &c.size, Ops: &c.ops, Collector: "nogc", Heap: 32 * region.MiB}
		want := dialled(t, config, c.options).Runs[0].Checksum
		for _, spec := range catalogue.Builtin().Collectors {
			if config.Collector, config.Heap, config.Verify = spec.Name, 3*region.MiB, run.VerifyPauses; spec.Name == "nogc" {
				continue
			}
			if got := dialled(t, config, c.options).Runs[0].Checksum; got != want {
				t.Errorf("%s on %s gives %v, want %v", c.workload, spec.Name, got, want)
			}
		}
	}
}

// The more survivors die young, the fewer reach a young collection.
func TestLifetimesOrderWhatIsCopied(t *testing.T) {
	config := run.Config{Workload: "synthetic", Collector: "serial", Mutators: 1, Size: new(2000), Ops: new(int64(4000)), Heap: 4 * region.MiB, SimCores: 1}
	before := int64(math.MaxInt64)
	for _, lifetime := range []string{"fixed", "exponential", "heavy-tailed", "bimodal"} {
		copied := dialled(t, config, "SurvivalPercent=20 MaxTenuringThreshold=0 Lifetime="+lifetime).Runs[0].CopiedBytes.Or(0)
		if copied >= before {
			t.Errorf("%s copies %d bytes, and the one before it %d", lifetime, copied, before)
		}
		before = copied
	}
}

func TestOpenLoopLatencyCountsFromWhenARequestWasDue(t *testing.T) {
	// 100 requests of 1 ms each, on each of two mutators.
	config := run.Config{Workload: "synthetic", Collector: "nogc", Mutators: 2, Size: new(1), Ops: new(int64(100)), SimCores: 2}
	for _, c := range []struct {
		rate          string
		wall, longest time.Duration
	}{
		{"500", 397 * time.Millisecond, time.Millisecond},
		{"4000", 100 * time.Millisecond, 50500 * time.Microsecond}, // The last is due at 49.5 ms.
	} {
		set := dialled(t, config, "ComputePerRequest=1000000 ItemsPerRequest=0 ArrivalRate="+c.rate)
		last := set.Latencies[len(set.Latencies)-1]
		if last.Measure != results.MeasureDue || last.Percentile != 100 || last.Requests != 200 {
			t.Errorf("the last row is %+v", last)
		}
		near(t, "the longest latency", float64(last.Latency), float64(c.longest))
		near(t, "the wall time", float64(set.Runs[0].Wall.Or(0)), float64(c.wall))
		near(t, "the CPU time", float64(set.Runs[0].CPU.Or(0)), float64(200*time.Millisecond))
	}
}

func TestAnOpenLoopKeepsItsPaceAndItsAnswerOnTheRealClock(t *testing.T) {
	for _, workload := range []string{"cache", "splay"} {
		config := run.Config{Workload: workload, Scale: "tiny", Ops: new(int64(2001)), Heap: region.MiB}
		closed, open := dialled(t, config, "").Runs[0], dialled(t, config, "ArrivalRate=100000").Runs[0]
		if open.Checksum != closed.Checksum || open.Wall.Or(0) < 40*time.Millisecond {
			t.Errorf("%s gives %v in %v, want %v in 40 ms or more", workload, open.Checksum, open.Wall, closed.Checksum)
		}
	}
}
