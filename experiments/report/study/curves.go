package study

import (
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// Distribution is a kind of time that each run gives many of.
type Distribution string

// The distributions.
const (
	Pauses         Distribution = "pause"
	SimpleLatency               = Distribution(results.MeasureSimple)
	MeteredLatency              = Distribution(results.MeasureMetered)
	DueLatency                  = Distribution(results.MeasureDue)
)

// Distributions lists the distributions.
func Distributions() []Distribution {
	return []Distribution{Pauses, SimpleLatency, MeteredLatency, DueLatency}
}

// Percentile is the mean, in milliseconds, of one percentile of each run.
type Percentile struct {
	Percent float64
	Mean    stats.Estimate
}

// Utilisation is the mean of each run's utilisation in one length of window.
type Utilisation struct {
	Window   time.Duration
	MMU, BMU stats.Estimate
}

// GoalResult says how well one run kept a pause goal.
type GoalResult struct {
	Run *Run
	stats.Goal
	stats.Compliance
}

func (r *Run) latency(measure results.Measure, percent float64) results.Opt[time.Duration] {
	for _, row := range r.Rows.Latencies {
		if row.Measure == measure && row.Percentile == percent {
			return results.Known(row.Latency)
		}
	}
	return results.Opt[time.Duration]{}
}

func (c *Config) distribute() {
	sorted := map[*Run][]time.Duration{}
	for _, r := range c.Counted {
		sorted[r] = stats.SortedDurations(r.Rows.Pauses)
	}
	c.Percentiles = map[Distribution][]Percentile{}
	for _, d := range Distributions() {
		for _, percent := range stats.Ladder() {
			mean, ok := c.mean(func(r *Run) results.Opt[time.Duration] {
				if d == Pauses {
					return results.KnownIf(stats.Percentile(sorted[r], percent), r.Whole())
				}
				return r.latency(results.Measure(d), percent)
			})
			if ok {
				c.Percentiles[d] = append(c.Percentiles[d], Percentile{percent, mean})
			}
		}
	}
	c.Utilisation = meanUtilisation(c.Counted)
}

// meanUtilisation covers the windows that fit in every run.
func meanUtilisation(runs []*Run) []Utilisation {
	if len(runs) == 0 {
		return nil
	}
	windows := stats.Windows()
	mmu, bmu := make([][]float64, len(windows)), make([][]float64, len(windows))
	for _, r := range runs {
		u, ok := stats.NewUtilisation(r.Wall.Or(0), r.Rows.Pauses, r.Rows.Stalls)
		if !ok || !r.Wall.IsKnown() || !r.Whole() {
			return nil
		}
		curve := u.Curve(windows)
		for i, p := range curve {
			mmu[i], bmu[i] = append(mmu[i], p.MMU), append(bmu[i], p.BMU)
		}
		windows = windows[:len(curve)]
	}
	means := make([]Utilisation, len(windows))
	for i, w := range windows {
		means[i] = Utilisation{w, stats.Mean(mmu[i]), stats.Mean(bmu[i])}
	}
	return means
}

// checkGoals gives results for all counted runs, or for none.
func (c *Config) checkGoals(goal stats.Goal) {
	if goal == (stats.Goal{}) {
		var err error
		options := c.First().Options
		if goal, err = stats.ParseGoal(options["MaxGCPauseMillis"] + "/" + options["GCPauseIntervalMillis"]); err != nil {
			return // The collector has no goal.
		}
	}
	if slices.ContainsFunc(c.Counted, func(r *Run) bool { return !r.Wall.IsKnown() || !r.Whole() }) {
		return
	}
	var goals []GoalResult
	for _, r := range c.Counted {
		compliance, ok := goal.Check(r.Wall.Or(0), r.Rows.Pauses)
		if !ok {
			return
		}
		goals = append(goals, GoalResult{r, goal, compliance})
	}
	c.Goals = goals
}
