// Package calibrate fits the simulated clock's cost table to this computer, and
// shows how far a table can be trusted.
//
// A stop-the-world collector with one worker does the same work on either clock.
// So a simulated run counts the operations, and a real one gives their time.
package calibrate

import (
	"context"
	"fmt"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/sched"
)

// repeats is how many real runs a time is the median of.
const repeats = 3

// Cases returns the runs that a table is fitted to. No standard case is among them.
func Cases() (cases []run.Config) {
	sizes := map[string]struct {
		size int
		ops  int64
	}{
		"trees": {19, 1}, "topdown": {19, 2}, "cache": {150_000, 1_000_000}, "splay": {100_000, 250_000},
		"graph": {300_000, 3_000_000}, "queue": {1_000_000, 12_000_000}, "fragment": {20_000, 800_000},
	}
	for _, spec := range workload.Standard() {
		for _, collector := range []string{"serial", "semispace", "marksweep"} {
			work := sizes[spec.Name]
			cases = append(cases, run.Config{
				Collector: collector, Workload: spec.Name, Heap: spec.Standard.Heap * 5 / 8, Mutators: 1, GCThreads: 1,
				Size: &work.size, Ops: &work.ops, Seed: new(uint64(7)),
			})
		}
	}
	return cases
}

// Measure returns two samples for each case: its pauses, and the rest of it.
func Measure(ctx context.Context, known catalogue.Catalogue, cases []run.Config, done func()) (samples []Sample, err error) {
	for _, config := range cases {
		measured, err := timeReal(ctx, known, config)
		if err != nil {
			return nil, err
		}
		config.SimCores = 1
		var counter pauseCounter
		if _, err := execute(ctx, known, config, counter.install); err != nil {
			return nil, err
		}
		rest := counter.machine.Counts()
		for op, n := range counter.counts {
			rest[op] -= n
		}
		samples = append(samples, Sample{counter.counts, measured.Pause}, Sample{rest, measured.Wall - measured.Pause})
		done()
	}
	return samples, nil
}

// pauseCounter is a Checker that adds up the operations within collections.
type pauseCounter struct {
	mutator.Checker
	machine *sched.Machine
	counts  [sched.Ops]int64
}

func (c *pauseCounter) install(w *mutator.World) {
	c.Checker, c.machine, w.Check = w.Check, w.Machine, c
}
func (c *pauseCounter) BeforeCollection() { c.add(-1) }
func (c *pauseCounter) AfterCollection()  { c.add(1) }

func (c *pauseCounter) add(sign int64) {
	for op, n := range c.machine.Counts() {
		c.counts[op] += sign * n
	}
}

// Totals is what a run came to.
type Totals struct {
	Pauses      int
	Pause, Wall time.Duration
}

// timeReal returns the median of each total.
func timeReal(ctx context.Context, known catalogue.Catalogue, config run.Config) (Totals, error) {
	var all [repeats]Totals
	for i := range all {
		var err error
		if all[i], err = execute(ctx, known, config, func(*mutator.World) {}); err != nil {
			return Totals{}, err
		}
	}
	a, b, c := all[0], all[1], all[2]
	return Totals{median(a.Pauses, b.Pauses, c.Pauses), median(a.Pause, b.Pause, c.Pause), median(a.Wall, b.Wall, c.Wall)}, nil
}

func median[T int | time.Duration](a, b, c T) T { return max(min(a, b), min(max(a, b), c)) }

func execute(ctx context.Context, known catalogue.Catalogue, config run.Config, prepare func(*mutator.World)) (Totals, error) {
	plan, err := config.Resolve(known)
	if err != nil {
		return Totals{}, err
	}
	r, err := run.New(plan)
	if err != nil {
		return Totals{}, err
	}
	prepare(r.World)
	restore := plan.IdleHostCollector()
	outcome := r.Execute(ctx)
	restore()
	row := outcome.Results.Runs[0]
	if err := r.Close(); err != nil || row.Status == results.StatusOK {
		return Totals{len(outcome.Results.Pauses), row.PauseTotal.Or(0), row.Wall.Or(0)}, err
	}
	return Totals{}, fmt.Errorf("%s on %s: %w", config.Collector, config.Workload, outcome.Err)
}
