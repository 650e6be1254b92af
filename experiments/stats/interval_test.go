package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance }

func TestMeanUsesStudentsT(t *testing.T) {
	// t(0.975, 4) = 2.7764, and the standard error is √0.5.
	if e := Mean([]float64{1, 2, 3, 4, 5}); e.Value != 3 || !near(e.HalfWidth(), 1.9632, 1e-4) {
		t.Errorf("%+v", e)
	}
	one := Mean([]float64{7})
	if one.Value != 7 || one.Bounded() || Ratio(one, one).Bounded() || Differ(one, Mean([]float64{100, 100})) {
		t.Errorf("one run gave an interval: %+v", one)
	}
}

func TestRatioIsFiellers(t *testing.T) {
	// (200 ± √(200² - 99·396)) / 99
	if r := Ratio(Estimate{20, 18, 22}, Estimate{10, 9, 11}); r.Value != 2 || !near(r.Low, 1.7352, 1e-4) || !near(r.High, 2.3052, 1e-4) {
		t.Errorf("%+v", r)
	}
	if r := Ratio(Estimate{20, 18, 22}, Estimate{1, -1, 3}); r.Bounded() {
		t.Errorf("a divisor that may be zero gave %+v", r)
	}
}

// invocations draws two-level data, and returns each invocation's mean and all iterations.
func invocations(random *rand.Rand, n int, mean float64) (means, iterations []float64) {
	for range n {
		level, sum := mean*(1+0.05*random.NormFloat64()), 0.0
		for range 10 {
			v := level + 0.02*mean*random.NormFloat64()
			iterations, sum = append(iterations, v), sum+v
		}
		means = append(means, sum/10)
	}
	return means, iterations
}

func TestRatioCoversTheTruth(t *testing.T) {
	const trials, truth = 2000, 1.2
	random := rand.New(rand.NewPCG(1, 2))
	var covered, coveredPooling float64
	for range trials {
		a, allA := invocations(random, 30, 100)
		b, allB := invocations(random, 30, 100*truth)
		if r := Ratio(Mean(b), Mean(a)); r.Low <= truth && truth <= r.High {
			covered++
		}
		if r := Ratio(Mean(allB), Mean(allA)); r.Low <= truth && truth <= r.High {
			coveredPooling++
		}
	}
	if !near(covered/trials, 0.95, 0.02) || coveredPooling/trials > 0.7 {
		t.Errorf("covered %v of %d, and %v when pooling iterations", covered, trials, coveredPooling)
	}
}

func TestAConfigurationSeldomDiffersFromItself(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	alarms := 0
	for range 1000 {
		a, _ := invocations(random, 5, 100)
		b, _ := invocations(random, 5, 100)
		differ, r := Differ(Mean(a), Mean(b)), Ratio(Mean(a), Mean(b))
		if differ != (r.Low > 1 || r.High < 1) {
			t.Fatalf("Differ is %v, but the ratio is %+v", differ, r)
		}
		if differ {
			alarms++
		}
	}
	if alarms == 0 || alarms > 50 {
		t.Errorf("%d false alarms in 1000", alarms)
	}
}

// The h2 example of Cai et al.: Parallel, Serial and Shenandoah.
func TestLowerBoundOverheadVector(t *testing.T) {
	got := LowerBoundOverhead([]Cost{{unbounded(108.33), 4.46}, {unbounded(108.12), 2.75}, {unbounded(218.72), 0.03}})
	for i, want := range []float64{1.043, 1.041, 2.106} {
		if !near(got[i].Value, want, 0.0005) {
			t.Errorf("overhead %d is %v, want %v", i, got[i].Value, want)
		}
	}
	if got := LowerBoundOverhead([]Cost{{unbounded(1), 1}}); got != nil {
		t.Errorf("a run that was all collection gave %v", got)
	}
}
