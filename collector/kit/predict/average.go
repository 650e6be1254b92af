// Package predict is the arithmetic that policies share: averages, predictions,
// the tenuring threshold and the pause-goal tracker. It touches no heap.
//
// Products are wrapped in float64() so that no processor fuses them with a sum,
// and a simulated run repeats everywhere.
package predict

import "math"

// Padded is HotSpot's weighted average with a margin of some deviations.
type Padded struct {
	Weight  int // Of a new sample, in percent. Early samples weigh more.
	Padding float64
	// SkipZeros leaves the deviation alone when a sample is zero.
	SkipZeros bool

	samples         int
	mean, deviation float64
}

// Add takes a sample.
func (p *Padded) Add(x float64) {
	p.samples++
	weight := float64(max(p.Weight, 100/p.samples)) / 100
	p.mean = float64((1-weight)*p.mean) + float64(weight*x)
	if x != 0 || !p.SkipZeros {
		p.deviation = float64((1-weight)*p.deviation) + float64(weight*math.Abs(x-p.mean))
	}
}

// Samples returns how many have been taken.
func (p *Padded) Samples() int { return p.samples }

// Mean returns the average.
func (p *Padded) Mean() float64 { return p.mean }

// Padded returns the average with its margin.
func (p *Padded) Padded() float64 { return p.mean + float64(p.Padding*p.deviation) }

// Series is G1's decaying average and variance.
type Series struct {
	Weight float64 // Of a new sample.
	// Guess is the prediction until there is a sample.
	Guess float64

	samples        int
	mean, variance float64
	recent         [RecentSamples]float64 // A ring.
}

// RecentSamples is how many samples a Series keeps.
const RecentSamples = 16

// AppendRecent appends the samples that it keeps, oldest first.
func (s *Series) AppendRecent(samples []float64) []float64 {
	for i := max(0, s.samples-RecentSamples); i < s.samples; i++ {
		samples = append(samples, s.recent[i%RecentSamples])
	}
	return samples
}

// Add takes a sample.
func (s *Series) Add(x float64) {
	s.recent[s.samples%RecentSamples] = x
	if s.samples++; s.samples == 1 {
		s.mean = x
		return
	}
	d := x - s.mean
	s.mean += float64(s.Weight * d)
	s.variance = (1 - s.Weight) * (s.variance + float64(s.Weight*d*d))
}

// Samples returns how many have been taken.
func (s *Series) Samples() int { return s.samples }

// trustedSamples is how many it takes before the measured deviation stands alone.
const trustedSamples = 5

// Predict returns the average plus sigma deviations.
func (s *Series) Predict(sigma float64) float64 {
	if s.samples == 0 {
		return s.Guess
	}
	deviation := max(math.Sqrt(s.variance), s.mean*float64(trustedSamples-s.samples)/2)
	return s.mean + float64(sigma*deviation)
}
