package main

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

const (
	reference = "nogc"
	// hung is how long a run may take. Most take some milliseconds.
	hung = time.Minute
	// plenty is a heap in which no collector may run out of memory, in units of the least that Serial needs.
	plenty = 16
)

// shapes gives the range of each workload's size, and its most operations over all mutators.
var shapes = []struct {
	workload    string
	least, most int
	ops         int64
}{
	{"trees", 5, 8, 8}, {"topdown", 6, 8, 8}, {"cache", 20, 300, 8000}, {"splay", 10, 200, 8000},
	{"graph", 100, 3000, 60_000}, {"queue", 100, 2000, 80_000}, {"fragment", 10, 60, 3000},
}

// job is the workload that a seed stands for, and what is known of it.
type job struct {
	known    catalogue.Catalogue
	config   run.Config
	least    region.Bytes // About the least heap in which Serial finishes it.
	checksum results.Opt[results.Checksum]
}

func newJob(ctx context.Context, known catalogue.Catalogue, seed uint64) (*job, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	shape, mutators := shapes[seed%uint64(len(shapes))], 1+rng.IntN(8)
	j := &job{known: known, config: run.Config{
		Workload: shape.workload, Seed: &seed, Mutators: mutators,
		Size: new(shape.least + rng.IntN(shape.most-shape.least+1)), Ops: new(max(1, (shape.ops/2+rng.Int64N(shape.ops/2))/int64(mutators))),
	}}
	config := j.config
	config.Collector, config.Heap = "serial", 64*region.KiB
	set, err := j.finish(ctx, &config, region.MaxHeap, new(tally))
	if err != nil {
		return nil, err
	}
	j.least = config.Heap
	config.Collector, config.Options = reference, map[string]string{"UseTLAB": "false"}
	config.Heap = region.Bytes(set.Runs[0].AllocatedBytes.Or(0)) + region.MinHeap
	if set, err = j.finish(ctx, &config, region.MaxHeap, new(tally)); err != nil {
		return nil, err
	}
	j.checksum = set.Runs[0].Checksum
	return j, nil
}

// check runs the job under a collector. One run in three takes the options that stress would.
func (j *job) check(ctx context.Context, spec collector.Spec, t *tally) error {
	rng, config := rand.New(rand.NewPCG(*j.config.Seed, 1)), j.config
	config.Collector, config.Verify, config.GCThreads = spec.Name, run.VerifyPauses, 1+rng.IntN(4)
	config.Heap = j.least * []region.Bytes{3, 4, 4, 5, 8, 16}[rng.IntN(6)] / 4
	if rng.IntN(3) == 0 && spec.Stress != nil {
		config.Options = spec.Stress(config.Heap, rng.IntN)
		delete(config.Options, kit.ParallelGCThreads.Name)
	}
	most := plenty * j.least
	if spec.Leaks != nil {
		most = region.MaxHeap
	}
	set, err := j.finish(ctx, &config, most, t)
	if err == nil && set.Runs[0].Checksum != j.checksum {
		err = failure(config, fmt.Errorf("the checksum is %v, and %s gave %v", set.Runs[0].Checksum, reference, j.checksum))
	}
	return err
}

// finish runs config, with a larger heap each time that it runs out of memory, up to most.
func (j *job) finish(ctx context.Context, config *run.Config, most region.Bytes, t *tally) (*results.Set, error) {
	for ; ; config.Heap = config.Heap * 5 / 4 &^ (region.KiB - 1) {
		start := time.Now()
		limited, cancel := context.WithTimeout(ctx, hung)
		outcome, err := run.Once(limited, j.known, *config)
		if cancel(); err != nil {
			return nil, failure(*config, err)
		}
		t.add(outcome.Results, time.Since(start))
		if outcome.Err == nil {
			return outcome.Results, nil
		}
		if outcome.Results.Runs[0].Status != results.StatusOOM || config.Heap >= most {
			return nil, failure(*config, outcome.Err)
		}
		t.outOfMemory++
	}
}

func failure(c run.Config, err error) error {
	command := fmt.Sprintf("gcrig run --collector %s --workload %s --heap %v --mutators %d --size %d --ops %d --seed %d",
		c.Collector, c.Workload, c.Heap, c.Mutators, *c.Size, *c.Ops, *c.Seed)
	if c.Verify != run.VerifyOff {
		command += fmt.Sprintf(" --gc-threads %d --verify", c.GCThreads)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		command += fmt.Sprintf(" -XX:%s=%s", name, c.Options[name])
	}
	return fmt.Errorf("%w\nRepeat it, perhaps many times, with: %s", err, command)
}

// tally is what one collector's runs did.
type tally struct {
	outOfMemory, pauses int
	elapsed             time.Duration
	reached             map[string]int // How many runs reached each kind, cause, phase and counter.
}

func (t *tally) add(set *results.Set, elapsed time.Duration) {
	paths := map[string]bool{}
	for _, p := range set.Pauses {
		paths[p.Kind], paths[p.Cause] = true, true
	}
	for _, p := range set.Phases {
		paths[p.Phase] = true
	}
	for _, s := range set.Stalls {
		paths[s.Cause] = true
	}
	for _, c := range set.Counters {
		paths[c.Counter] = paths[c.Counter] || c.Value != 0
	}
	if t.reached == nil {
		t.reached = map[string]int{}
	}
	for path, reached := range paths {
		if reached {
			t.reached[path]++
		}
	}
	t.pauses, t.elapsed = t.pauses+len(set.Pauses), t.elapsed+elapsed
}
