package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// Source gives a reading's value in a repetition, numbered from 0, or says why there is none.
type Source func(r Reading, repetition int) (float64, error)

// From reads the results of the plan that formulas were compiled for.
// A counter that some runs have is zero in the others.
func From(set *results.Set) Source {
	counters, runs := map[string]bool{}, map[int]*results.Set{}
	for _, c := range set.Counters {
		counters[c.Counter] = true
	}
	for _, run := range set.ByRun() {
		runs[run.Runs[0].RunID] = run
		for name := range counters {
			if !slices.ContainsFunc(run.Counters, func(c results.Counter) bool { return c.Counter == name }) {
				run.Counters = append(run.Counters, results.Counter{Counter: name})
			}
		}
	}
	return func(r Reading, repetition int) (float64, error) {
		id := r.Cell.IDs[repetition]
		run := runs[id]
		if run == nil {
			return 0, fmt.Errorf("run %d is missing", id)
		}
		row := &run.Runs[0]
		if row.Status != results.StatusOK && !r.measure.ifFailed {
			return 0, fmt.Errorf("run %d (%s on %s) has the status %s", id, row.Workload, row.Collector, row.Status)
		}
		value, known := r.measure.of(run)
		if !known {
			return 0, fmt.Errorf("run %d (%s on %s) has no %s", id, row.Workload, row.Collector, r.Name)
		}
		return value, nil
	}
}

// Repetitions returns how many repetitions all of f's cells have.
func (f Formula) Repetitions() int {
	least := slices.MinFunc(f.Readings, func(a, b Reading) int { return len(a.Cell.IDs) - len(b.Cell.IDs) })
	return len(least.Cell.IDs)
}

// Clock returns the clock of f's runs. It is simulated if any of theirs is.
func (f Formula) Clock() results.Clock {
	if slices.ContainsFunc(f.Readings, func(r Reading) bool { return r.Cell.First.Config.SimCores > 0 }) {
		return results.ClockSim
	}
	return results.ClockReal
}

// Estimate computes f once for each repetition, and returns the mean with its interval. If one
// repetition has no value then there is no estimate: the mean of the others would flatter.
func (f Formula) Estimate(source Source) (stats.Estimate, error) {
	values := make([]float64, f.Repetitions())
	for i := range values {
		var first error
		values[i] = f.Value(func(r Reading) float64 {
			value, err := source(r, i)
			first = cmp.Or(first, err)
			return value
		})
		if first != nil {
			return stats.Estimate{}, first
		}
		if math.IsNaN(values[i]) || math.IsInf(values[i], 0) {
			return stats.Estimate{}, errors.New("the formula has no finite value, as when it divides by zero")
		}
	}
	return stats.Mean(values), nil
}
