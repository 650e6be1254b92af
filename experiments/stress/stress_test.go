package stress_test

import (
	"reflect"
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

func TestCollectorsPassAndReachEveryPath(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		t.Run(spec.Name, func(t *testing.T) {
			report := explore(t, stress.Config{Collector: spec, FirstSeed: 1, Seeds: 1000})
			if report.Failure != nil {
				t.Fatalf("%+v", report.Failure)
			}
			if missed := report.Missed(spec); missed != nil {
				t.Errorf("no seed reached %v", missed)
			}
			if report = explore(t, stress.Config{Collector: spec, FirstSeed: 1, Seeds: 40, Real: true}); report.Failure != nil {
				t.Fatalf("on real threads: %+v", report.Failure)
			}
		})
	}
}

func TestEveryFaultIsCaughtAndShrunk(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		for _, fault := range spec.Faults {
			t.Run(spec.Name+"/"+fault.Name, func(t *testing.T) {
				f := explore(t, stress.Config{Collector: spec, Fault: fault, FirstSeed: 1, Seeds: 10_000}).Failure
				if f == nil || f.Ops > 20 {
					t.Fatalf("want a failure of at most 20 operations, got %+v", f)
				}
			})
		}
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
