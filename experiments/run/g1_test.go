package run_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector/g1"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

// mixing runs a simulated case that has mixed pauses.
func mixing(t *testing.T, own g1.Policies, options map[string]string) run.Outcome {
	t.Helper()
	known := catalogue.Builtin()
	known.Collectors = append(known.Collectors, g1.With("own", own))
	outcome, err := run.Once(t.Context(), known, run.Config{
		Collector: "own", Workload: "cache", Size: new(2000), Ops: new(int64(30_000)), Heap: 4 * region.MiB, SimCores: 4, Options: options,
	})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestG1RankingsDecideTheMixedPauses(t *testing.T) {
	pauses := func(rank g1.Ranking, builtin string) []results.Pause {
		options := map[string]string{"G1HeapRegionSize": "32k"}
		if rank == nil {
			options["G1RegionRanking"] = builtin
		}
		outcome := mixing(t, g1.Policies{Rank: rank}, options)
		if outcome.Err != nil || !slices.ContainsFunc(outcome.Results.Pauses, func(p results.Pause) bool { return p.Kind == "mixed" }) {
			t.Fatalf("no mixed pause: %v", outcome.Err)
		}
		return outcome.Results.Pauses
	}
	usual, random := pauses(nil, "efficiency"), pauses(nil, "random")
	if !slices.Equal(usual, pauses(g1.Efficiency, "")) || !slices.Equal(pauses(nil, "least-live"), pauses(g1.LeastLive, "")) {
		t.Error("a ranking differs as an option and as a function")
	}
	if slices.Equal(usual, random) || !slices.Equal(random, pauses(nil, "random")) {
		t.Error("the random ranking should differ from the usual one, and repeat")
	}
	if slices.Equal(usual, pauses(func(c g1.Candidate) float64 { return -g1.Efficiency(c) }, "")) {
		t.Error("the reverse ranking changes nothing")
	}
}

func TestG1SizesEdenByItsPredictor(t *testing.T) {
	pauses := func(factor float64) int {
		scaled := func(samples []float64) float64 { return factor * samples[len(samples)-1] }
		return len(mixing(t, g1.Policies{Predict: scaled}, map[string]string{"MaxGCPauseMillis": "2"}).Results.Pauses)
	}
	if hopeful, gloomy := pauses(0), pauses(100); gloomy <= hopeful {
		t.Errorf("%d pauses when it expects high costs, and %d when it expects none", gloomy, hopeful)
	}
	err := mixing(t, g1.Policies{Predict: func([]float64) float64 { return math.NaN() }}, nil).Err
	if err == nil || !strings.Contains(err.Error(), "the pause predictor returned NaN") {
		t.Errorf("a forecast of NaN gave %v", err)
	}
}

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
