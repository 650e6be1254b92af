package calibrate

import (
	"math"
	"time"

	"gonum.org/v1/gonum/optimize"

	"github.com/gcrig/gcrig/sched"
)

// Sample is some counted operations, and the real time that they took.
type Sample struct {
	Counts [sched.Ops]int64
	Time   time.Duration
}

// priorWeight is what a cost's distance from the prior counts for, beside a sample's
// error. It keeps a cost that the samples hardly touch where it was.
const priorWeight = 0.05

// Fit returns the table that explains the samples best. It minimises the squares of
// log ratios, so that short samples count as much as long ones, and costs stay positive.
func Fit(samples []Sample, prior sched.Costs) (sched.Costs, error) {
	// x is the log of each cost over its prior.
	loss := func(gradient, x []float64) (sum float64) {
		for op, v := range x {
			sum, gradient[op] = sum+priorWeight*v*v, 2*priorWeight*v
		}
		for _, s := range samples {
			var parts [sched.Ops]float64
			var total float64
			for op, n := range s.Counts {
				parts[op] = float64(n) * float64(prior[op]) * math.Exp(x[op])
				total += parts[op]
			}
			if total == 0 || s.Time <= 0 {
				continue
			}
			miss := math.Log(total / (1000 * float64(s.Time)))
			for op, part := range parts {
				gradient[op] += 2 * miss * part / total
			}
			sum += miss * miss
		}
		return sum
	}
	best, err := optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 { return loss(make([]float64, len(x)), x) },
		Grad: func(gradient, x []float64) { loss(gradient, x) },
	}, make([]float64, sched.Ops), &optimize.Settings{GradientThreshold: 1e-4}, nil)
	if err != nil {
		return prior, err
	}
	for op, v := range best.X {
		prior[op] = max(1, sched.Picoseconds(math.Round(float64(prior[op])*math.Exp(v))))
	}
	return prior, nil
}
