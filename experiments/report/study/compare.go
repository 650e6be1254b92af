package study

import (
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// Metric is a time that each run gives once. Less is better.
type Metric string

// The metrics.
const (
	Wall        Metric = "wall"
	CPU         Metric = "cpu"
	PauseTotal  Metric = "pause_total"
	PauseP99    Metric = "pause_p99"
	PauseMax    Metric = "pause_max"
	StallTotal  Metric = "stall_total"
	LatencyP999 Metric = "latency_p99.9" // Metered, or from when a request was due.
)

// Metrics lists the metrics in the order of a table's columns.
func Metrics() []Metric {
	return []Metric{Wall, CPU, PauseTotal, PauseP99, PauseMax, StallTotal, LatencyP999}
}

func (m Metric) of(r *Run) results.Opt[time.Duration] {
	switch m {
	case Wall:
		return r.Wall
	case CPU:
		return r.CPU
	case PauseTotal:
		return r.PauseTotal
	case PauseP99:
		return r.PauseP99
	case PauseMax:
		return r.PauseMax
	case StallTotal:
		return r.StallTotal
	}
	if due := r.latency(results.MeasureDue, 99.9); due.IsKnown() {
		return due
	}
	return r.latency(results.MeasureMetered, 99.9)
}

// Verdict says how a mean stands against the best at its heap size.
type Verdict string

// The verdicts.
const (
	Unranked    Verdict = "" // It has no rival, is zero, or some of its runs failed.
	Best        Verdict = "best"
	Worse       Verdict = "worse"
	WithinNoise Verdict = "within noise"
	Unrepeated  Verdict = "too few runs" // One side has a single run, so the noise is unknown.
)

// Result is a configuration's mean of one metric, in milliseconds.
type Result struct {
	Mean    stats.Estimate
	Verdict Verdict
	Best    *Config        // Nil if unranked.
	Ratio   stats.Estimate // To the best, if that is another.
}

// Millis converts a time to the unit of every estimate.
func Millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// mean is false unless every counted run has the value, so none drops out unseen.
func (c *Config) mean(value func(*Run) results.Opt[time.Duration]) (stats.Estimate, bool) {
	var values []float64
	for _, r := range c.Counted {
		v, ok := value(r).Get()
		if !ok {
			return stats.Estimate{}, false
		}
		values = append(values, Millis(v))
	}
	if len(values) == 0 {
		return stats.Estimate{}, false
	}
	return stats.Mean(values), true
}

func (c *Config) summarise() {
	c.Results, c.Overheads = map[Metric]Result{}, map[Metric]stats.Estimate{}
	for _, m := range Metrics() {
		if mean, ok := c.mean(m.of); ok {
			c.Results[m] = Result{Mean: mean}
		}
	}
}

func (s *Study) compare() {
	if s.Logs {
		return
	}
	for _, heap := range s.Heaps {
		for _, m := range Metrics() {
			if m != StallTotal { // Most collectors have none, so there is no ratio to the best.
				rank(heap.Configs, m)
			}
		}
	}
	s.distil(Wall, PauseTotal.of)
	s.distil(CPU, func(r *Run) results.Opt[time.Duration] { return r.GCCPU })
}

func rank(configs []*Config, m Metric) {
	var rivals []*Config
	var best *Config
	for _, c := range configs {
		if mean := c.Results[m].Mean.Value; mean > 0 && c.Sound() {
			rivals = append(rivals, c)
			if best == nil || mean < best.Results[m].Mean.Value {
				best = c
			}
		}
	}
	if len(rivals) < 2 {
		return
	}
	least := best.Results[m].Mean
	for _, c := range rivals {
		mean := c.Results[m].Mean
		result := Result{mean, WithinNoise, best, stats.Ratio(mean, least)}
		switch {
		case c == best:
			result.Verdict, result.Ratio = Best, stats.Estimate{}
		case !mean.Bounded() || !least.Bounded():
			result.Verdict = Unrepeated
		case stats.Differ(mean, least):
			result.Verdict = Worse
		}
		c.Results[m] = result
	}
}

// distil finds lower-bound overheads, over all collectors and heap sizes.
func (s *Study) distil(total Metric, explicit func(*Run) results.Opt[time.Duration]) {
	var configs []*Config
	var costs []stats.Cost
	for _, c := range s.Configs {
		result, hasTotal := c.Results[total]
		if gc, ok := c.mean(explicit); ok && hasTotal && c.Sound() {
			configs, costs = append(configs, c), append(costs, stats.Cost{Total: result.Mean, GC: gc.Value})
		}
	}
	for i, overhead := range stats.LowerBoundOverhead(costs) {
		configs[i].Overheads[total] = overhead
	}
}
