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
	// shortEnough is a length at which a long search is no longer worth its time.
	shortEnough = 12
	// retries is how many interleavings a cut gets, once those that need only one have run out.
	retries = 6
)

// shrinker removes operations while the program still fails. Removing one shifts the
// interleaving, so a rare race survives few cuts, and has to be found again.
type shrinker struct {
	Config
	best  program
	rng   *rand.Rand
	steps int
}

func (c Config) shrink(ctx context.Context, p program) program {
	s := &shrinker{Config: c, best: p, rng: rand.New(rand.NewPCG(p.schedule, 3))}
	s.cut(ctx, 1)
	for len(s.best.ops) > shortEnough && s.going(ctx) {
		if s.adopt(s.thinned()) {
			s.cut(ctx, 1)
		}
	}
	s.cut(ctx, retries)
	return s.best
}

func (s *shrinker) going(ctx context.Context) bool { return s.steps < shrinkSteps && ctx.Err() == nil }

// cut tries to remove each run of operations, longest and last first, until none can go.
func (s *shrinker) cut(ctx context.Context, schedules int) {
	for before := 0; before != len(s.best.ops); {
		before = len(s.best.ops)
		for size := max(1, before/2); size > 0; size /= 2 {
			for end := len(s.best.ops); end > 0 && s.going(ctx); end -= size {
				candidate := s.best
				candidate.ops = slices.Delete(slices.Clone(candidate.ops), max(0, end-size), end)
				for left := schedules; left > 0 && !s.adopt(candidate); left-- {
					candidate.schedule = s.rng.Uint64()
				}
			}
		}
	}
}

// thinned returns a random part of the best program, under a new interleaving. Some
// get new options, since a failure that needs the heap filled just so would stay long.
func (s *shrinker) thinned() program {
	p, eighths := s.best, 1+s.rng.IntN(6)
	p.ops = slices.DeleteFunc(slices.Clone(p.ops), func(op) bool { return s.rng.IntN(8) >= eighths })
	if p.schedule = s.rng.Uint64(); s.rng.IntN(4) == 0 {
		p.pickOptions(s.Collector, s.rng)
	}
	return p
}

// adopt makes p the best program if it fails.
func (s *shrinker) adopt(p program) bool {
	p.mutators = 1
	for _, o := range p.ops {
		p.mutators = max(p.mutators, o.mutator+1)
	}
	s.steps += setUpSteps
	t, err := s.try(p, nil)
	if err != nil { // The options that were picked clash with those that were given.
		return false
	}
	if s.steps += t.world.Machine.Steps(); t.err != nil {
		s.best = p
	}
	return t.err != nil
}
