package calibrate

import (
	"context"
	"fmt"
	"io"
	"math"
	"text/tabwriter"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/sched"
)

// Comparison is one case on both clocks.
type Comparison struct {
	run.Config
	Real, Simulated Totals
	// Took is the real time of the simulated run.
	Took time.Duration
}

// Compare runs a case on the real clock, and on as many simulated cores as this computer gives it.
func Compare(ctx context.Context, known catalogue.Catalogue, config run.Config, costs *sched.Costs) (c Comparison, err error) {
	if c.Real, err = timeReal(ctx, known, config); err != nil {
		return c, err
	}
	c.Config, c.SimCores, c.Costs = config, sched.Real().Cores(), costs
	var start time.Time
	c.Simulated, err = execute(ctx, known, c.Config, func(*mutator.World) { start = time.Now() })
	c.Took = time.Since(start)
	return c, err
}

// ratios are simulated over real: the pause count, the total pause, the wall time, and the time taken.
func (c Comparison) ratios() [4]float64 {
	return [4]float64{
		float64(c.Simulated.Pauses) / float64(c.Real.Pauses), float64(c.Simulated.Pause) / float64(c.Real.Pause),
		float64(c.Simulated.Wall) / float64(c.Real.Wall), float64(c.Took) / float64(c.Real.Wall),
	}
}

// Tabulate writes each comparison's ratios, their geometric mean, and that of their distance from 1.
func Tabulate(w io.Writer, comparisons []Comparison) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "simulated / real\tcores\tpauses\ttotal pause\twall\ttime to run")
	var ratios, errors [4][]float64
	for _, c := range comparisons {
		r := c.ratios()
		fmt.Fprintf(table, "%s %s\t%d\t%.2f\t%.2f\t%.2f\t%.1f\n", c.Collector, c.Workload, c.SimCores, r[0], r[1], r[2], r[3])
		for i, ratio := range r {
			ratios[i], errors[i] = append(ratios[i], ratio), append(errors[i], math.Max(ratio, 1/ratio))
		}
	}
	mean := func(values []float64) float64 { return stat.GeometricMean(values, nil) }
	fmt.Fprintf(table, "geometric mean\t\t%.2f\t%.2f\t%.2f\t%.1f\n", mean(ratios[0]), mean(ratios[1]), mean(ratios[2]), mean(ratios[3]))
	fmt.Fprintf(table, "typical error, either way\t\t%.0f%%\t%.0f%%\t%.0f%%\n", 100*mean(errors[0])-100, 100*mean(errors[1])-100, 100*mean(errors[2])-100)
	return table.Flush()
}
