package gctest

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/experiments/stress"
)

const (
	cleanSeeds, realSeeds = 1000, 40
	faultSeeds            = 10_000 // Within which a fault must show.
	shortStory            = 20     // Operations.
)

// Stress checks a collector with random programs:
//
//   - 1000 seeds pass, and between them reach all of the Spec's Paths;
//   - 40 pass on real threads;
//   - each of the Spec's Faults is caught within 10,000, and shrinks to 20 operations or fewer.
func Stress(t *testing.T, spec collector.Spec) {
	t.Helper()
	t.Run("simulated", func(t *testing.T) {
		if missed := passes(t, stress.Config{Collector: spec, Seeds: cleanSeeds}).Missed(spec); missed != nil {
			t.Errorf("no seed reached %v", missed)
		}
	})
	t.Run("real", func(t *testing.T) { passes(t, stress.Config{Collector: spec, Seeds: realSeeds, Real: true}) })
	for _, fault := range spec.Faults {
		t.Run("fault/"+fault.Name, func(t *testing.T) {
			report, story := explore(t, stress.Config{Collector: spec, Fault: fault, Seeds: faultSeeds})
			if report.Failure == nil {
				t.Errorf("%d seeds did not catch it", faultSeeds)
			} else if report.Failure.Ops > shortStory {
				t.Errorf("it was caught, but by over %d operations: %s", shortStory, story)
			}
		})
	}
}

func passes(t *testing.T, config stress.Config) stress.Report {
	t.Helper()
	report, story := explore(t, config)
	if report.Failure != nil {
		t.Fatal(story)
	}
	return report
}

// explore also returns the story of the failure, if there is one.
func explore(t *testing.T, config stress.Config) (stress.Report, string) {
	t.Helper()
	config.FirstSeed = 1
	report, err := stress.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	var story strings.Builder
	if report.Failure != nil {
		report.Failure.Tell(&story, "PROGRAM", config)
	}
	return report, story.String()
}
