package run_test

import (
	"context"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/gctest"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
)

func TestEveryCollectorConforms(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		t.Run(spec.Name, func(t *testing.T) { gctest.Conformance(t, spec) })
	}
}

func TestNoWorkloadKeepsAStaleRef(t *testing.T) {
	for _, spec := range catalogue.Builtin().Workloads {
		if spec.Tiny.Mutators > 0 {
			t.Run(spec.Name, func(t *testing.T) { gctest.Workload(t, spec) })
		}
	}
}

func TestAnInterruptedRunEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, cores := range []int{0, 2} {
		outcome, err := run.Once(ctx, catalogue.Builtin(), run.Config{Ops: new(int64(1) << 60), SimCores: cores})
		if err != nil || outcome.Results.Runs[0].Status != results.StatusInterrupted {
			t.Errorf("on %d simulated cores: %v, %v", cores, err, outcome.Err)
		}
	}
}
