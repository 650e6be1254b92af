package run_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

// script runs body as a workload of one mutator, with a class of one reference and one long.
func script(t *testing.T, config run.Config, body func(*mutator.Mutator, *mutator.Class)) run.Outcome {
	t.Helper()
	known, only := catalogue.Builtin(), workload.Case{Mutators: 1, Heap: 8 * region.MiB}
	known.Workloads = []workload.Spec{{Name: "script", Tiny: only, Small: only, New: func(w *mutator.World, _ workload.Params) (workload.Program, error) {
		cell := w.Define("Cell", mutator.Layout{Refs: 1, Longs: 1})
		return workload.Program{Body: func(m *mutator.Mutator, _ int, _ *workload.Rng) int64 {
			body(m, cell)
			return 0
		}}, nil
	}}}
	config.Workload = "script"
	outcome, err := run.Once(t.Context(), known, config)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func nextLine() string {
	_, _, line, _ := runtime.Caller(1)
	return fmt.Sprintf("(at run/mutator_test.go:%d)", line+1)
}

func TestTheMovingModeNamesTheLineThatUsesAStaleRef(t *testing.T) {
	var line string
	for name, body := range map[string]func(*mutator.Mutator, *mutator.Class){
		"a holder fetched before New": func(m *mutator.Mutator, cell *mutator.Class) {
			root := m.Push(m.New(cell))
			line = nextLine()
			m.Store(root.Get(), 0, m.New(cell))
		},
		"a value": func(m *mutator.Mutator, cell *mutator.Class) {
			value := m.Push(m.New(cell)).Get()
			holder := m.New(cell)
			line = nextLine()
			m.Store(holder, 0, value)
		},
		"a long read after a poll": func(m *mutator.Mutator, cell *mutator.Class) {
			r := m.Push(m.New(cell)).Get()
			m.Poll()
			line = nextLine()
			t.Error("read", m.Long(r, cell.Long(0)))
		},
		"a slice of bytes": func(m *mutator.Mutator, cell *mutator.Class) {
			data := m.Bytes(m.Push(m.NewBytes(8)).Get())
			m.New(cell)
			line = nextLine()
			t.Error("read", data[0])
		},
	} {
		t.Run(name, func(t *testing.T) {
			row := script(t, run.Config{Verify: run.VerifyMoving}, body).Results.Runs[0]
			if row.Status != results.StatusCorrupt || !strings.Contains(row.Error, "not kept across a safepoint") || !strings.HasSuffix(row.Error, line) {
				t.Errorf("status %v, error %q, want it %s", row.Status, row.Error, line)
			}
		})
	}
}

// A pause may allocate a few records on Go's heap. What is done for each object, store or card may not.
func TestHotPathsAllocateNothingOnGosHeap(t *testing.T) {
	const cells, ops, perPause = 100_000, 1_000_000, 150
	for _, name := range []string{"serial", "cms", "g1"} {
		t.Run(name, func(t *testing.T) {
			var mallocs, pauses int64
			outcome := script(t, run.Config{Collector: name, GCThreads: 2, Heap: 16 * region.MiB}, func(m *mutator.Mutator, cell *mutator.Class) {
				table := m.Push(m.NewRefs(cells))
				for range 2 { // The first round grows stacks and queues.
					var before, after runtime.MemStats
					runtime.ReadMemStats(&before)
					pauses = m.World().PauseCount()
					for i := range ops {
						m.Push(m.NewBytes(8))
						r := m.New(cell)
						m.Store(r, 0, m.Pop())
						m.StoreAt(table.Get(), i*7919%cells, r)
						m.Load(m.LoadAt(table.Get(), i*7919%cells), 0)
						m.Poll()
					}
					runtime.ReadMemStats(&after)
					mallocs, pauses = int64(after.Mallocs-before.Mallocs), m.World().PauseCount()-pauses
				}
			})
			t.Logf("%d allocations in %d pauses", mallocs, pauses)
			if outcome.Err != nil || pauses == 0 || mallocs > perPause*pauses {
				t.Errorf("too many, or %v", outcome.Err)
			}
		})
	}
}

func TestAnInterruptedRunKeepsWhatWasMeasured(t *testing.T) {
	set := script(t, run.Config{}, func(m *mutator.Mutator, cell *mutator.Class) {
		m.New(cell)
		m.Collect()
		m.World().Machine.Halt(context.Canceled)
		m.Poll()
		t.Error("the mutator went on")
	}).Results
	if row := set.Runs[0]; row.Status != results.StatusInterrupted || len(set.Pauses) != 1 || row.AllocatedBytes.Or(0) != 24 || row.Checksum.IsKnown() {
		t.Errorf("status %v, %d pauses, %v bytes, checksum %v", row.Status, len(set.Pauses), row.AllocatedBytes, row.Checksum)
	}
}
