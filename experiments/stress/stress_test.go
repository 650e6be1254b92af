package stress_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/stress"
)

func explore(t *testing.T, config stress.Config) stress.Report {
	t.Helper()
	report, err := stress.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func allPass(t *testing.T, config stress.Config) {
	t.Helper()
	for _, config.Collector = range catalogue.Builtin().Collectors {
		if failure := explore(t, config).Failure; failure != nil {
			var story strings.Builder
			failure.Tell(&story, "gcrig", config)
			t.Error(story.String())
		}
	}
}

func TestEveryCollectorPassesAShortRun(t *testing.T) { allPass(t, stress.Config{Seeds: 150}) }

func TestEveryCollectorPassesOnRealThreads(t *testing.T) {
	allPass(t, stress.Config{Seeds: 15, Real: true})
}

func TestASeedReplaysItsFailure(t *testing.T) {
	spec, _ := catalogue.Builtin().Collector("g1")
	fault, _ := catalogue.Fault(spec, "no-satb-barrier")
	found := explore(t, stress.Config{Collector: spec, Fault: fault, FirstSeed: 5000, Seeds: 10_000}).Failure
	again := explore(t, stress.Config{Collector: spec, Fault: fault, FirstSeed: found.Seed, Seeds: 1}).Failure
	if len(found.Story) == 0 || !reflect.DeepEqual(found, again) {
		t.Errorf("found %+v, replayed %+v", found, again)
	}
}

func TestAFaultIsRefusedOnlyIfNoSeedCanPickItsMode(t *testing.T) {
	spec, _ := catalogue.Builtin().Collector("marksweep")
	fault, _ := catalogue.Fault(spec, "snapshot-allocates-white")
	explore(t, stress.Config{Collector: spec, Fault: fault, Seeds: 1, NoShrink: true})
	_, err := stress.Run(t.Context(), stress.Config{Collector: spec, Fault: fault, Seeds: 1, Options: map[string]string{"MarkingBarrier": "steele"}})
	if err == nil || !strings.Contains(err.Error(), "it needs MarkingBarrier=yuasa") {
		t.Errorf("under Steele's barrier: %v", err)
	}
}
