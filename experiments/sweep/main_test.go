package sweep

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

const (
	driverArgument = "test-sweep" // Followed by a plan's text and a folder, it makes the test binary a sweep.
	pidFileKey     = "SWEEP_TEST_PID_FILE"
)

// known is a catalogue such as a user's own program has, with workloads that go wrong.
func known() catalogue.Catalogue {
	c := catalogue.Builtin()
	for name, body := range map[string]func(*mutator.Mutator) int64{
		"fatal":  func(*mutator.Mutator) int64 { go panic("beyond recovery"); select {} },
		"stuck":  func(*mutator.Mutator) int64 { time.Sleep(time.Hour); return 0 },
		"fickle": func(*mutator.Mutator) int64 { return int64(os.Getpid()) },
		"endless": func(m *mutator.Mutator) int64 {
			if path := os.Getenv(pidFileKey); path != "" {
				_ = writeBytes(path, fmt.Append(nil, os.Getpid()))
			}
			for {
				m.Block(func() { time.Sleep(time.Millisecond) })
				m.Poll()
			}
		},
		"mebibyte": func(m *mutator.Mutator) int64 {
			fmt.Println("a stray line on standard output")
			return int64(m.Len(m.NewBytes(int(region.MiB))))
		},
	} {
		small := workload.Case{Mutators: 1, Heap: 256 * region.KiB}
		c.Workloads = append(c.Workloads, workload.Spec{Name: name, Tiny: small, Small: small,
			New: func(*mutator.World, workload.Params) (workload.Program, error) {
				return workload.Program{Body: func(m *mutator.Mutator, _ int, _ *workload.Rng) int64 { return body(m) }}, nil
			}})
	}
	return c
}

func TestMain(m *testing.M) {
	ServeIfChild(known())
	if len(os.Args) == 4 && os.Args[1] == driverArgument {
		ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt)
		p, err := plan.Parse(known(), "p.toml", []byte(os.Args[2]))
		if err == nil {
			_, err = Run(ctx, p, Options{Dir: os.Args[3], Progress: os.Stdout})
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		os.Exit(0)
	}
	// Under the race detector, each child would otherwise sleep for a second as it exits.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	m.Run()
}

func driver(text, dir string) *exec.Cmd { return exec.Command(os.Args[0], driverArgument, text, dir) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSweep(text string) *Sweep {
	return must(New(must(plan.Parse(known(), "p.toml", []byte(text)))))
}

// sweepInto runs a plan to its end.
func sweepInto(tb testing.TB, dir, text string) (*Sweep, *results.Set) {
	tb.Helper()
	s := newSweep(text)
	set, err := Run(tb.Context(), s.plan, Options{Dir: dir})
	if err != nil {
		tb.Fatal(err)
	}
	return s, set
}

// quick has two comparisons, and runs of a few milliseconds that each collect.
const quick = `collectors = ["serial", "g1"]
workloads = ["cache", "splay"]
scale = "tiny"
ops = 2000
heaps = "512k"
`

// wantPlanned checks that dir holds each run of s once, with all its rows.
func wantPlanned(t *testing.T, s *Sweep, dir string) *results.Set {
	t.Helper()
	set := must(results.Read(dir))
	if len(set.Runs) != len(s.Runs) {
		t.Fatalf("%d rows for %d runs", len(set.Runs), len(s.Runs))
	}
	for i, one := range set.ByRun() {
		row, r := one.Runs[0], s.Runs[i]
		if row.RunID != r.ID || row.Collector != r.Config.Collector || row.Workload != r.Config.Workload || row.Repeat.Or(0) != r.Repeat ||
			row.Status != results.StatusOK || len(one.Pauses) == 0 || len(one.Pauses) != row.Pauses.Or(0) || len(row.Options) == 0 {
			t.Errorf("run %d, %v, has %d pauses and the row %+v", r.ID, r, len(one.Pauses), row)
		}
	}
	return set
}
