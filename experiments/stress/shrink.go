package stress

import (
	"context"
	"slices"
)

const (
	// shrinkTrials bounds the search, so that it repeats on every machine: a few seconds.
	shrinkTrials = 20_000
	// shortEnough is a length at which many interleavings are no longer worth trying.
	shortEnough = 12
)

// shrinker removes operations while the program still fails. Removing one shifts
// the interleaving, so a candidate gets more interleavings as the easy cuts run out.
type shrinker struct {
	Config
	best   program
	trials int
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
	for end := len(s.best.ops); end > 0 && s.trials < shrinkTrials && ctx.Err() == nil; end -= size {
		candidate := s.best
		candidate.ops = slices.Delete(slices.Clone(candidate.ops), max(0, end-size), end)
		candidate.mutators = 1
		for _, o := range candidate.ops {
			candidate.mutators = max(candidate.mutators, o.mutator+1)
		}
		for range schedules {
			s.trials++
			if t, err := s.try(candidate, nil); err == nil && t.err != nil {
				s.best = candidate
				break
			}
			candidate.schedule = s.best.schedule + uint64(s.trials)
		}
	}
}
