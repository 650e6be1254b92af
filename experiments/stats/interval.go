package stats

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Confidence is the level of every interval.
const Confidence = 0.95

// Estimate is a value and its confidence interval. Where the data do not bound
// it, the ends are infinite.
type Estimate struct{ Value, Low, High float64 }

func unbounded(value float64) Estimate { return Estimate{value, math.Inf(-1), math.Inf(1)} }

// Bounded reports whether e has an interval.
func (e Estimate) Bounded() bool { return !math.IsInf(e.Low, 0) }

// HalfWidth returns half the interval's length.
func (e Estimate) HalfWidth() float64 { return (e.High - e.Low) / 2 }

// Mean estimates a mean by Student's t. Give it one value for each invocation,
// and at least one: values from within an invocation are not independent
// (Georges et al., OOPSLA 2007).
func Mean(values []float64) Estimate {
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	if n < 2 {
		return unbounded(mean)
	}
	t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile((1 + Confidence) / 2)
	half := t * stat.StdErr(deviation, n)
	return Estimate{mean, mean - half, mean + half}
}

// Ratio estimates of/to for two independent means, by Fieller's interval as
// Kalibera and Jones use it (ISMM 2013). It is unbounded if to may be zero.
func Ratio(of, to Estimate) Estimate {
	a, b := to.Value, of.Value
	ha, hb := to.HalfWidth(), of.HalfWidth()
	scale := a*a - ha*ha
	if !of.Bounded() || scale <= 0 {
		return unbounded(b / a)
	}
	root := math.Sqrt(hb*hb*scale + b*b*ha*ha) // (ab)² - (a²-ha²)(b²-hb²), without the cancellation.
	return Estimate{b / a, (a*b - root) / scale, (a*b + root) / scale}
}

// Differ reports whether two independent means are further apart than their
// noise. Where their Ratio is bounded, that is when its interval leaves out 1.
func Differ(a, b Estimate) bool {
	return math.Abs(a.Value-b.Value) > math.Hypot(a.HalfWidth(), b.HalfWidth())
}
