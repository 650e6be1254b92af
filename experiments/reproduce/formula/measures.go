package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// measure takes a number from the rows of one run.
type measure struct {
	of       func(*results.Set) (float64, bool)
	ifFailed bool // It means something for a run that did not finish.
}

type builder func(args []string) (measure, error)

var measures = map[string]builder{
	"wall_ms":         column(func(r *results.Run) (float64, bool) { return millis(r.Wall.Get()) }),
	"cpu_ms":          column(func(r *results.Run) (float64, bool) { return millis(r.CPU.Get()) }),
	"gc_cpu_ms":       column(func(r *results.Run) (float64, bool) { return millis(r.GCCPU.Get()) }),
	"stall_total_ms":  column(func(r *results.Run) (float64, bool) { return millis(r.StallTotal.Get()) }),
	"allocated_bytes": column(func(r *results.Run) (float64, bool) { return number(r.AllocatedBytes.Get()) }),
	"copied_bytes":    column(func(r *results.Run) (float64, bool) { return number(r.CopiedBytes.Get()) }),
	"metadata_bytes":  column(func(r *results.Run) (float64, bool) { return number(r.MetadataBytes.Get()) }),

	"heap_bytes":  setting(func(r *results.Run) (float64, bool) { return number(r.HeapBytes.Get()) }),
	"heap_factor": setting(func(r *results.Run) (float64, bool) { return r.HeapFactor.Get() }),
	"size":        setting(func(r *results.Run) (float64, bool) { return number(r.Size.Get()) }),
	"ops":         setting(func(r *results.Run) (float64, bool) { return number(r.Ops.Get()) }),
	"gc_threads":  setting(func(r *results.Run) (float64, bool) { return number(r.GCThreads.Get()) }),
	"corrupt": setting(func(r *results.Run) (float64, bool) {
		return truth(r.Status == results.StatusCorrupt), r.Status == results.StatusCorrupt || r.Status == results.StatusOK
	}),

	"option":     optionValue,
	"count":      counter,
	"latency_ms": latency,

	"pauses":           ofPauses(func(pauses []results.Pause) (float64, bool) { return float64(len(pauses)), true }),
	"pause_total_ms":   ofPauses(totalPause),
	"pause_ms":         pausePercentile,
	"prediction_error": ofPauses(predictionError),

	"v_percent":     ofGoal(func(c stats.Compliance) float64 { return c.Violating }),
	"avg_v_percent": ofGoal(func(c stats.Compliance) float64 { return c.AverageExcess }),
	"w_v_percent":   ofGoal(func(c stats.Compliance) float64 { return c.WorstExcess }),

	"phase_bytes":           ofPhases(func(p *results.Phase) results.Opt[int64] { return p.Bytes }),
	"phase_cards":           ofPhases(func(p *results.Phase) results.Opt[int64] { return p.Cards }),
	"phase_allocated_bytes": ofPhases(func(p *results.Phase) results.Opt[int64] { return p.MutatorAllocatedBytes }),
}

func millis(d time.Duration, known bool) (float64, bool) {
	return float64(d) / float64(time.Millisecond), known
}

func number[T int | int64](n T, known bool) (float64, bool) { return float64(n), known }

func ofRow(of func(*results.Run) (float64, bool), ifFailed bool) builder {
	return func(args []string) (measure, error) {
		if len(args) > 0 {
			return measure{}, errors.New("it takes no argument")
		}
		return measure{func(run *results.Set) (float64, bool) { return of(&run.Runs[0]) }, ifFailed}, nil
	}
}

func column(of func(*results.Run) (float64, bool)) builder  { return ofRow(of, false) }
func setting(of func(*results.Run) (float64, bool)) builder { return ofRow(of, true) }

var errOneName = errors.New("it takes one name, in quotes")

func optionValue(args []string) (measure, error) {
	if len(args) != 1 {
		return measure{}, errOneName
	}
	return measure{ifFailed: true, of: func(run *results.Set) (float64, bool) {
		row := &run.Runs[0]
		value, err := strconv.ParseFloat(row.Options[args[0]]+row.Parameters[args[0]], 64) // It is in one of the two.
		return value, err == nil
	}}, nil
}

func counter(args []string) (measure, error) {
	if len(args) != 1 {
		return measure{}, errOneName
	}
	return measure{of: func(run *results.Set) (float64, bool) {
		for _, c := range run.Counters {
			if c.Counter == args[0] {
				return float64(c.Value), true
			}
		}
		return 0, false
	}}, nil
}

func percentile(args []string) (float64, error) {
	if len(args) > 0 {
		if p, err := strconv.ParseFloat(args[0], 64); err == nil && p > 0 && p <= 100 {
			return p, nil
		}
	}
	return 0, errors.New("it begins with a percentile, above 0 and up to 100")
}

func latency(args []string) (measure, error) {
	p, err := percentile(args)
	if err != nil || len(args) > 1 || !slices.Contains(stats.Ladder(), p) {
		return measure{}, fmt.Errorf("it takes one of the percentiles %v", stats.Ladder())
	}
	return measure{of: func(run *results.Set) (float64, bool) {
		for _, l := range run.Latencies {
			if l.Measure != results.MeasureSimple && l.Percentile == p {
				return millis(l.Latency, true)
			}
		}
		return 0, false
	}}, nil
}

// ofPauses takes the kinds of pause to look at, or else looks at all.
// A run with none of the kinds has no value, so that a misspelt kind is not taken for zero.
func ofPauses(of func([]results.Pause) (float64, bool)) builder {
	return func(kinds []string) (measure, error) {
		return measure{of: func(run *results.Set) (float64, bool) {
			if len(kinds) == 0 {
				return of(run.Pauses)
			}
			pauses := slices.DeleteFunc(slices.Clone(run.Pauses), func(p results.Pause) bool { return !slices.Contains(kinds, p.Kind) })
			value, known := of(pauses)
			return value, known && len(pauses) > 0
		}}, nil
	}
}

func totalPause(pauses []results.Pause) (float64, bool) {
	var total time.Duration
	for _, p := range pauses {
		total += p.Duration
	}
	return millis(total, true)
}

func pausePercentile(args []string) (measure, error) {
	p, err := percentile(args)
	if err != nil {
		return measure{}, err
	}
	return ofPauses(func(pauses []results.Pause) (float64, bool) {
		return millis(stats.Percentile(stats.SortedDurations(pauses), p), len(pauses) > 0)
	})(args[1:])
}

// predictionError is the median, over pauses that were predicted, of the error as a share of the pause.
func predictionError(pauses []results.Pause) (float64, bool) {
	var errs []float64
	for _, p := range pauses {
		if predicted, known := p.Predicted.Get(); known {
			errs = append(errs, math.Abs(float64(predicted)/float64(p.Duration)-1))
		}
	}
	if len(errs) == 0 {
		return 0, false
	}
	slices.Sort(errs)
	return stat.Quantile(0.5, stat.Empirical, errs, nil), true
}

func ofGoal(of func(stats.Compliance) float64) builder {
	return func(args []string) (measure, error) {
		if len(args) != 1 {
			return measure{}, errors.New(`it takes one goal, like "10/50"`)
		}
		goal, err := stats.ParseGoal(args[0])
		return measure{of: func(run *results.Set) (float64, bool) {
			compliance, known := goal.Check(run.Runs[0].Wall.Or(0), run.Pauses)
			return of(compliance), known
		}}, err
	}
}

// ofPhases sums over the phases that are named, or else over all.
func ofPhases(of func(*results.Phase) results.Opt[int64]) builder {
	return func(names []string) (measure, error) {
		return measure{of: func(run *results.Set) (total float64, found bool) {
			for i := range run.Phases {
				if phase := &run.Phases[i]; len(names) == 0 || slices.Contains(names, phase.Phase) {
					total, found = total+float64(of(phase).Or(0)), true
				}
			}
			return total, found
		}}, nil
	}
}
