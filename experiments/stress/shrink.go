package stress

import (
	"context"
	"math/rand/v2"
	"slices"
)

const (
	// shrinkSteps bounds the search in scheduling steps, so that it repeats on every
	// machine: a few seconds. Setting a trial up counts as setUpSteps.
	shrinkSteps = 16_000_000
	setUpSteps  = 1500
	// shortEnough is a length at which many interleavings are no longer worth trying.
	shortEnough = 12
)

// shrinker removes operations while the program still fails. Removing one shifts
// the interleaving, so a candidate gets more interleavings as the easy cuts run out.
// A failure that needs the heap filled just so stays long, so other options are tried too.
type shrinker struct {
	Config
	best          program
	trials, steps int
}

func (c Config) shrink(ctx context.Context, p program) program {
	s := &shrinker{Config: c, best: p}
	for _, schedules := range []int{1, 6, 40, 250} {
		for progress := true; progress && (schedules < 40 || len(s.best.ops) > shortEnough); {
			before := len(s.best.ops)
			for size := max(1, before/2); size > 0; size /= 2 {
				s.cut(ctx, size, schedules)
			}
			progress = len(s.best.ops) < before
		}
	}
	return s.best
}

// cut tries to remove each run of size operations, last first.
func (s *shrinker) cut(ctx context.Context, size, schedules int) {
	for end := len(s.best.ops); end > 0 && s.steps < shrinkSteps && ctx.Err() == nil; end -= size {
		candidate := s.best
		candidate.ops = slices.Delete(slices.Clone(candidate.ops), max(0, end-size), end)
		candidate.mutators = 1
		for _, o := range candidate.ops {
			candidate.mutators = max(candidate.mutators, o.mutator+1)
		}
		for attempt := range schedules {
			t, err := s.try(candidate, nil)
			if err != nil {
				return
			}
			if s.trials, s.steps = s.trials+1, s.steps+setUpSteps+t.world.Machine.Steps(); t.err != nil {
				s.best = candidate
				break
			}
			candidate.schedule = s.best.schedule + uint64(s.trials)
			if candidate.options = s.best.options; attempt%2 == 1 && len(s.best.ops) > shortEnough {
				candidate.pickOptions(s.Collector, rand.New(rand.NewPCG(candidate.schedule, 3)))
			}
		}
	}
}
