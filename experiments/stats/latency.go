package stats

import (
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/gcrig/gcrig/experiments/results"
)

// ClosedLoopLatency returns the simple and metered rows of latency.csv for
// mutators that served requests back to back, or none if there were no requests.
//
// Metered latency (Blackburn et al., ASPLOS 2025, with full smoothing) charges
// a pause to the requests that would have queued behind it: of n requests, the
// one that started kth is taken to have arrived at first + (last-first)·k/n,
// unless it started sooner.
func ClosedLoopLatency(runID int, mutators []Requests) []results.Latency {
	simple, first, last := timeEach(mutators)
	n := simple.counts.TotalCount()
	if n == 0 {
		return nil
	}
	// The spacing is step + part/n nanoseconds. Integers repeat on every processor.
	step, part := (last-first)/time.Duration(n), int64(last-first)%n
	arrival, carry := first, int64(0)
	metered := newHistogram()
	for start, end := range inStartOrder(mutators) {
		metered.record(end - min(start, arrival))
		arrival += step
		if carry += part; carry >= n {
			arrival, carry = arrival+1, carry-n
		}
	}
	return append(simple.rows(runID, results.MeasureSimple), metered.rows(runID, results.MeasureMetered)...)
}

// OpenLoopLatency returns the rows of latency.csv for requests whose start is
// when they were due, or none if there were no requests.
func OpenLoopLatency(runID int, mutators []Requests) []results.Latency {
	due, _, _ := timeEach(mutators)
	return due.rows(runID, results.MeasureDue)
}

// timeEach records each request's length, and finds the first and last start.
func timeEach(mutators []Requests) (h *histogram, first, last time.Duration) {
	h, first, last = newHistogram(), math.MaxInt64, math.MinInt64
	for _, requests := range mutators {
		for start, end := range requests {
			h.record(end - start)
			first, last = min(first, start), max(last, start)
		}
	}
	return h, first, last
}

// histogram gives percentiles at most 0.1% too high, and the exact maximum.
type histogram struct {
	counts  *hdrhistogram.Histogram
	longest time.Duration
}

func newHistogram() *histogram {
	const significantDigits = 3
	return &histogram{counts: hdrhistogram.New(1, 1<<60, significantDigits)}
}

func (h *histogram) record(latency time.Duration) {
	if err := h.counts.RecordValue(int64(latency)); err != nil {
		panic("stats: a request ended before it started: " + err.Error())
	}
	h.longest = max(h.longest, latency)
}

func (h *histogram) rows(runID int, measure results.Measure) []results.Latency {
	n := h.counts.TotalCount()
	if n == 0 {
		return nil
	}
	var rows []results.Latency
	for _, p := range Ladder() {
		// The library rounds to a rank; this asks for the one that Percentile takes.
		value := h.counts.ValueAtPercentile(100 * (float64(nearestRank(p, n)) - 0.25) / float64(n))
		rows = append(rows, results.Latency{
			RunID: runID, Measure: measure, Percentile: p, Latency: min(time.Duration(value), h.longest), Requests: n,
		})
	}
	return rows
}
