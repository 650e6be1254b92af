package predict_test

import (
	"math"
	"testing"
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestPaddedFollowsHotSpotsFormula(t *testing.T) {
	for _, c := range []struct {
		name         string
		average      predict.Padded
		samples      []float64
		mean, padded float64
	}{
		{"the first sample is the average", predict.Padded{Weight: 10, Padding: 3}, []float64{100}, 100, 100},
		{"the second weighs half", predict.Padded{Weight: 10, Padding: 3}, []float64{100, 200}, 150, 150 + 3*25},
		{"the third weighs 33%", predict.Padded{Weight: 10}, []float64{0, 0, 100}, 33, 33},
		{"unless the weight is more", predict.Padded{Weight: 50}, []float64{0, 0, 100}, 50, 50},
		{"a zero widens the margin", predict.Padded{Weight: 10, Padding: 1}, []float64{100, 0}, 50, 75},
		{"unless zeros are skipped", predict.Padded{Weight: 10, Padding: 1, SkipZeros: true}, []float64{100, 0}, 50, 50},
	} {
		for _, x := range c.samples {
			c.average.Add(x)
		}
		if !near(c.average.Mean(), c.mean) || !near(c.average.Padded(), c.padded) {
			t.Errorf("%s: mean %v, padded %v", c.name, c.average.Mean(), c.average.Padded())
		}
	}
}

func TestSeriesDistrustsItsFirstSamples(t *testing.T) {
	for _, c := range []struct {
		samples []float64
		want    float64
	}{
		{nil, 7},
		{[]float64{10}, 10 + 0.5*20},
		{[]float64{10, 10, 10, 10}, 10 + 0.5*5},
		{[]float64{10, 10, 10, 10, 10}, 10},
		{[]float64{10, 10, 10, 10, 20}, 13 + 0.5*math.Sqrt(0.7*0.3*100)},
	} {
		s := predict.Series{Weight: 0.3, Guess: 7}
		for _, x := range c.samples {
			s.Add(x)
		}
		if got := s.Predict(0.5); !near(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.samples, got, c.want)
		}
	}
}

func TestTheThresholdSumsAgesFromTheYoungest(t *testing.T) {
	for _, c := range []struct {
		ages       predict.Ages
		most, want int
	}{
		{predict.Ages{}, 15, 15},
		{predict.Ages{1: 50}, 15, 15},
		{predict.Ages{1: 51}, 15, 1},
		{predict.Ages{1: 20, 2: 20, 3: 20}, 15, 3},
		{predict.Ages{9: 90}, 6, 6},
		{predict.Ages{1: 90}, 0, 0},
	} {
		if got := (predict.Tenuring{Most: c.most, TargetPercent: 50}).Threshold(&c.ages, 100); got != c.want {
			t.Errorf("%v, at most %d: got %d, want %d", c.ages, c.most, got, c.want)
		}
	}
}

func TestGoalGivesTheShortestDelayThatKeepsIt(t *testing.T) {
	for _, c := range []struct {
		pauses            [][2]time.Duration
		now, length, want time.Duration
	}{
		{nil, 0, 10, 0},
		{[][2]time.Duration{{0, 4}}, 4, 6, 0},
		{[][2]time.Duration{{0, 4}}, 4, 7, 90},
		{[][2]time.Duration{{0, 10}}, 10, 10, 90},
		{[][2]time.Duration{{0, 10}}, 10, 500, 90},
		{[][2]time.Duration{{0, 10}}, 200, 10, 0},
		{[][2]time.Duration{{0, 4}, {50, 54}}, 60, 5, 38},
		{[][2]time.Duration{{0, 10}, {150, 152}}, 152, 8, 0},
	} {
		goal := predict.Goal{Pause: 10, Window: 100}
		for _, p := range c.pauses {
			goal.Add(p[0], p[1])
		}
		if got := goal.Delay(c.now, c.length); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
