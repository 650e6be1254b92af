package stress_test

import (
	"reflect"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/gctest"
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

func TestCollectorsPassAndTheirFaultsAreCaught(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		t.Run(spec.Name, func(t *testing.T) { gctest.Stress(t, spec) })
	}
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
