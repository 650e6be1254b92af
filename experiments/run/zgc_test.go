package run_test

import (
	"slices"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

// zgcOnTrees runs beside a tree of 32 << depth bytes, on the simulated clock.
func zgcOnTrees(t *testing.T, depth int, heap region.Bytes, generational string) *results.Set {
	t.Helper()
	outcome, err := run.Once(t.Context(), catalogue.Builtin(), run.Config{
		Collector: "zgc", Workload: "trees", Mutators: 1, Size: &depth, Ops: new(int64(1)), Heap: heap, SimCores: 2,
		Options: map[string]string{"ZGenerational": generational},
	})
	if err != nil || outcome.Err != nil {
		t.Fatal(err, outcome.Err)
	}
	return outcome.Results
}

func TestZGCPausesDoNotGrowWithTheLiveHeap(t *testing.T) {
	for _, generational := range []string{"true", "false"} {
		median := func(depth int) float64 {
			var lengths []float64
			for _, p := range zgcOnTrees(t, depth, 256<<depth, generational).Pauses {
				lengths = append(lengths, float64(p.Duration))
			}
			slices.Sort(lengths)
			return lengths[len(lengths)/2]
		}
		if small, large := median(9), median(13); large > 2*small {
			t.Errorf("generational %s: the median pause grew from %v to %v", generational, small, large)
		}
	}
}

func TestZGCRecordsItsStalls(t *testing.T) {
	stalled := func(heap region.Bytes) bool { return zgcOnTrees(t, 12, heap, "false").Runs[0].StallTotal.Or(0) > 0 }
	if tight, roomy := stalled(300*region.KiB), stalled(8*region.MiB); !tight || roomy {
		t.Errorf("stalls in a tight heap: %v; in a roomy one: %v", tight, roomy)
	}
}
