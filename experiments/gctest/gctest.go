// Package gctest checks a collector or a workload from a Go test. The built-in ones
// pass the same checks.
//
//	func TestMine(t *testing.T) { gctest.Collector(t, mine.Spec) }
//
// Each check is a subtest, so that go test -run 'TestMine/stress' picks some.
package gctest

import (
	"testing"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/serial"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/workload"
)

// Collector runs every check on a collector: [Conformance] and [Stress].
func Collector(t *testing.T, spec collector.Spec) {
	t.Helper()
	t.Run("conformance", func(t *testing.T) { Conformance(t, spec) })
	t.Run("stress", func(t *testing.T) { Stress(t, spec) })
}

// Workload checks that the Tiny case of a workload keeps no Ref across a safepoint:
// it must give its usual checksum when every object moves at every allocation and poll.
func Workload(t *testing.T, spec workload.Spec) {
	t.Helper()
	if spec.Tiny.Mutators == 0 {
		t.Fatalf("%s has no Tiny case", spec.Name)
	}
	known := catalogue.Catalogue{Collectors: []collector.Spec{serial.Spec}, Workloads: []workload.Spec{spec}}
	moving, movingRow := once(t, known, run.Config{Workload: spec.Name, Verify: run.VerifyMoving})
	still, stillRow := once(t, known, run.Config{Workload: spec.Name, Collector: serial.Spec.Name, Scale: "tiny"})
	switch {
	case still.Err != nil:
		t.Error(still.Err)
	case moving.Err != nil:
		t.Errorf("when objects move: %v", moving.Err)
	case movingRow.Checksum != stillRow.Checksum:
		t.Errorf("the checksum is %v, and %v when objects move: it depends on a stale Ref, or on how mutators interleave", stillRow.Checksum, movingRow.Checksum)
	case movingRow.Pauses.Or(0) == 0:
		t.Error("the Tiny case never allocates or polls")
	}
}

func once(t *testing.T, known catalogue.Catalogue, config run.Config) (run.Outcome, results.Run) {
	t.Helper()
	outcome, err := run.Once(t.Context(), known, config)
	if err != nil {
		t.Fatal(err)
	}
	return outcome, outcome.Results.Runs[0]
}
