// Package stats holds the statistics of garbage collection: percentiles,
// request latency, confidence intervals, mutator utilisation, compliance with
// a pause goal, and lower-bound overhead. docs/statistics.md defines each.
package stats

import (
	"math"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// Ladder returns the percentiles that tables and figures give. The last is the maximum.
func Ladder() []float64 { return []float64{50, 75, 90, 95, 99, 99.5, 99.9, 99.95, 99.99, 99.999, 100} }

// Percentile returns the smallest of the sorted values that is at least as
// large as p percent of them, so it is always a value that occurred. It is zero
// if there are none.
func Percentile(sorted []time.Duration, p float64) time.Duration {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[nearestRank(p, int64(len(sorted)))-1]
}

// nearestRank is ceil(p·n/100), in integers: in floating point, 99.9% of 1,000
// comes to a little over 999.
func nearestRank(p float64, n int64) int64 {
	const whole = 1_000_000
	share := int64(math.Round(p * (whole / 100)))
	return min(max((share*n+whole-1)/whole, 1), n)
}

// SortedDurations returns the lengths of pauses, shortest first.
func SortedDurations(pauses []results.Pause) []time.Duration {
	durations := make([]time.Duration, len(pauses))
	for i := range pauses {
		durations[i] = pauses[i].Duration
	}
	slices.Sort(durations)
	return durations
}

// SummarisePauses fills run's pause columns from all its pauses.
func SummarisePauses(run *results.Run, pauses []results.Pause) {
	durations := SortedDurations(pauses)
	var total time.Duration
	for _, d := range durations {
		total += d
	}
	run.Pauses = results.Known(len(pauses))
	run.PauseTotal = results.Known(total)
	run.PauseP99 = results.Known(Percentile(durations, 99))
	run.PauseMax = results.Known(Percentile(durations, 100))
}

// SummariseStalls fills run's stall column from all its stalls.
func SummariseStalls(run *results.Run, stalls []results.Stall) {
	var total time.Duration
	for _, stall := range stalls {
		total += stall.Duration
	}
	run.StallTotal = results.Known(total)
}
