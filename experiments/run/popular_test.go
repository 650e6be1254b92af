package run_test

import (
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

func TestG1SetsAsideJustThePopularObjects(t *testing.T) {
	outcome, err := run.Once(t.Context(), catalogue.Builtin(), run.Config{
		Collector: "g1", Workload: "synthetic", Mutators: 1, Size: new(2000), Ops: new(int64(4000)), Heap: region.MiB, SimCores: 2, Verify: run.VerifyPauses,
		Options: map[string]string{
			"PopularPercent": "90", "PopularItems": "3", "G1PopularObjectCards": "50", "G1HeapRegionSize": "16k",
			"G1MixedGCLiveThresholdPercent": "100", "InitiatingHeapOccupancyPercent": "20",
		},
	})
	if err != nil || outcome.Err != nil {
		t.Fatal(err, outcome.Err)
	}
	moved := int64(0)
	for _, c := range outcome.Results.Counters {
		if c.Counter == "popular-objects" {
			moved = c.Value
		}
	}
	if moved != 3 {
		t.Errorf("%d objects were set aside, want 3", moved)
	}
}
