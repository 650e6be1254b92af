package run_test

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

func once(t *testing.T, config run.Config) run.Outcome {
	t.Helper()
	outcome, err := run.Once(t.Context(), catalogue.Builtin(), config)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// jvmCase is a run of Workloads.java with 3 mutators and seed 7, and what JDK 25 printed for it.
type jvmCase struct {
	workload  string
	size      int
	ops       int64
	heap      region.Bytes
	checksum  results.Checksum
	allocated int64
}

func (c jvmCase) config(collector string) run.Config {
	return run.Config{Collector: collector, Workload: c.workload, Mutators: 3, Size: &c.size, Ops: &c.ops, Seed: new(uint64(7)), Heap: c.heap}
}

func jvmCases() []jvmCase {
	return []jvmCase{
		{"trees", 11, 3, 2 * region.MiB, 0x430202806abca41f, 18761784},
		{"topdown", 11, 3, 2 * region.MiB, 0x42e8eacd68b334d6, 7354016},
		{"cache", 1000, 10000, 2 * region.MiB, 0x5fbaca774c8056b6, 14395808},
		{"splay", 600, 10000, 2 * region.MiB, 0x59d2b3b462c61d03, 8657592},
		{"graph", 6000, 100000, 2 * region.MiB, 0xad20a0cccabc05b3, 8755296},
		{"queue", 5000, 100000, 2 * region.MiB, 0x2769a09ebe0db935, 7563568},
		{"fragment", 300, 20000, 48 * region.MiB, 0x797240c8f1269d1a, 35611792},
	}
}

func TestEveryCollectorGivesTheJVMsAnswers(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		for _, c := range jvmCases() {
			t.Run(spec.Name+"/"+c.workload, func(t *testing.T) {
				config := c.config(spec.Name)
				config.Verify, config.GCThreads = run.VerifyPauses, 3
				if spec.Name == "nogc" {
					config.Heap += 2 * region.Bytes(c.allocated)
				}
				outcome := once(t, config)
				row := outcome.Results.Runs[0]
				if outcome.Err != nil || row.Checksum.Or(0) != c.checksum {
					t.Fatalf("checksum %v, want %v: %v", row.Checksum, c.checksum, outcome.Err)
				}
				if got := row.AllocatedBytes.Or(0); got < c.allocated*99/100 || got > c.allocated*101/100 {
					t.Errorf("allocated %d bytes, the JVM %d", got, c.allocated)
				}
			})
		}
	}
}

func TestNoWorkloadKeepsAStaleRef(t *testing.T) {
	for _, spec := range catalogue.Builtin().Workloads {
		if spec.Tiny.Mutators == 0 {
			continue
		}
		t.Run(spec.Name, func(t *testing.T) {
			moving := once(t, run.Config{Workload: spec.Name, Verify: run.VerifyMoving})
			still := once(t, run.Config{Workload: spec.Name, Collector: "serial", Scale: "tiny"})
			if got, want := moving.Results.Runs[0], still.Results.Runs[0]; moving.Err != nil || got.Checksum != want.Checksum || got.Pauses.Or(0) == 0 {
				t.Errorf("checksum %v after %v moves, want %v: %v", got.Checksum, got.Pauses, want.Checksum, moving.Err)
			}
		})
	}
}

func TestSimulatedRunsRepeat(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		t.Run(spec.Name, func(t *testing.T) {
			config := jvmCases()[2].config(spec.Name)
			config.SimCores = 4
			first, second := once(t, config), once(t, config)
			if !slices.Equal(first.Results.Pauses, second.Results.Pauses) || !slices.Equal(first.Results.Phases, second.Results.Phases) ||
				!reflect.DeepEqual(first.Events, second.Events) {
				t.Error("two runs differ")
			}
			if row := first.Results.Runs[0]; row.Clock != results.ClockSim || row.Wall.Or(0) == 0 {
				t.Errorf("clock %v, wall %v", row.Clock, row.Wall)
			}
		})
	}
}

func TestTooSmallAHeapEndsInOutOfMemory(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		t.Run(spec.Name, func(t *testing.T) {
			outcome := once(t, run.Config{Collector: spec.Name, Workload: "splay", Heap: region.MiB})
			if row := outcome.Results.Runs[0]; row.Status != results.StatusOOM || row.Checksum.IsKnown() || row.AllocatedBytes.Or(0) == 0 {
				t.Errorf("status %v, checksum %v, allocated %v: %v", row.Status, row.Checksum, row.AllocatedBytes, outcome.Err)
			}
		})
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
