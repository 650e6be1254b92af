// Package stress looks for bugs in a collector. Each seed stands for a random program
// for several mutators, a tiny heap, a choice of options and an interleaving. The
// program runs under the verifier, beside a plain Go model of its object graph. A
// failure is shrunk and told as a story, and its seed replays it on any machine.
package stress

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Config says what to explore.
type Config struct {
	Collector collector.Spec
	Fault     *mutator.Fault
	Options   map[string]string // They override those that a seed picks.
	FirstSeed uint64
	Seeds     int
	// Real runs the programs on real threads, where a seed does not fix the interleaving.
	Real bool
	// Jobs is how many seeds run at once. Zero is one a core.
	Jobs int
	// NoShrink leaves a failing program as it was generated.
	NoShrink bool
	// Progress, if set, is called after each seed, from any goroutine.
	Progress func()
}

// Report is what an exploration found.
type Report struct {
	Seeds   int            // That ran.
	Reached map[string]int // How many of them reached each kind, cause, phase and counter.
	Failure *Failure       // The one with the lowest seed, or nil.
}

// Failure is a program that broke an invariant, deadlocked or crashed.
type Failure struct {
	Seed           uint64
	Err            error
	Generated, Ops int // Its length before and after shrinking.
	Heap           region.Bytes
	Options        map[string]string
	Story          []string
}

// Missed returns the paths of a collector that no seed reached.
func (r Report) Missed(spec collector.Spec) (missed []string) {
	for _, path := range spec.Paths {
		if r.Reached[path] == 0 {
			missed = append(missed, path)
		}
	}
	return missed
}

// Run explores until a seed fails, the seeds run out or ctx ends. Its error is one of set-up.
func Run(ctx context.Context, c Config) (Report, error) {
	if err := c.checkFault(); err != nil {
		return Report{}, err
	}
	var (
		report   = Report{Reached: map[string]int{}}
		mu       sync.Mutex
		next     atomic.Int64
		stop     atomic.Bool
		failed   *trial
		failedAt int64
		setup    error
		jobs     sync.WaitGroup
	)
	for range cmp.Or(c.Jobs, runtime.NumCPU()) {
		jobs.Go(func() {
			for !stop.Load() && ctx.Err() == nil {
				i := next.Add(1) - 1
				if i >= int64(c.Seeds) {
					return
				}
				t, err := c.try(generate(c.Collector, c.FirstSeed+uint64(i)), c.newStory())
				mu.Lock()
				if setup = cmp.Or(setup, err); err == nil {
					report.count(t)
					if t.err != nil && (failed == nil || i < failedAt) {
						failed, failedAt = t, i
					}
				}
				stop.Store(setup != nil || failed != nil)
				mu.Unlock()
				if c.Progress != nil {
					c.Progress()
				}
			}
		})
	}
	jobs.Wait()
	if setup != nil || failed == nil {
		return report, setup
	}
	report.Seeds = int(failedAt) + 1
	report.Failure, setup = c.explain(ctx, failed, c.FirstSeed+uint64(failedAt))
	return report, setup
}

// sampledSeeds is enough to pick every mode of a collector.
const sampledSeeds = 200

// checkFault refuses a fault whose mode no seed picks, as when c.Options rules it out.
func (c Config) checkFault() (idle error) {
	for seed := range uint64(sampledSeeds) {
		options, err := c.optionsOf(generate(c.Collector, seed))
		if err != nil {
			return err
		}
		if idle = c.Collector.CheckFault(c.Fault, options); idle == nil {
			break
		}
	}
	return idle
}

func (r *Report) count(t *trial) {
	r.Seeds++
	for path := range t.reached {
		r.Reached[path]++
	}
}

// newStory records a run on real threads as it goes, since it cannot be run again.
func (c Config) newStory() *story {
	if c.Real {
		return new(story)
	}
	return nil
}

func (c Config) explain(ctx context.Context, t *trial, seed uint64) (_ *Failure, err error) {
	generated := len(t.ops)
	if p := t.program; !c.Real {
		if !c.NoShrink {
			p = c.shrink(ctx, p)
		}
		if t, err = c.try(p, new(story)); err != nil {
			return nil, err
		}
	}
	options := map[string]string{}
	maps.Copy(options, t.options)
	maps.Copy(options, c.Options)
	return &Failure{seed, t.err, generated, len(t.ops), t.heap, options, t.story.lines}, nil
}
