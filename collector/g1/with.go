package g1

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// With returns G1 under another name, with some of its policies replaced. It
// takes G1's options, and can run beside it in one plan.
func With(name string, own Policies) collector.Spec {
	spec := Spec
	spec.Name, spec.Summary, spec.Flag, spec.New = name, "g1 with a policy of its own", "", own.newHeap
	return spec
}

// Policies holds the decisions that With can replace. One that is nil stays as it
// is. They are called in pauses, and by all runs in a process, so they should keep no state.
type Policies struct {
	Rank    Ranking
	Predict Predictor
	Tenure  TenuringRule
}

// Ranking scores an old region at the end of a marking. Mixed pauses take the highest first.
type Ranking func(Candidate) float64

// Candidate is an old region that a mixed pause may take.
type Candidate struct {
	Index         int // Its place in the heap.
	Live, Garbage region.Bytes
	Cards         int           // In its remembered set.
	Predicted     time.Duration // The time that it would add to a pause.
}

// Efficiency is G1's ranking: the garbage that a region gives back for each nanosecond.
func Efficiency(c Candidate) float64 { return float64(c.Garbage) / float64(c.Predicted+1) }

// LeastLive is the ranking that ignores the cost of remembered sets.
func LeastLive(c Candidate) float64 { return -float64(c.Live) }

// Predictor forecasts a term of the pause model, such as the cost of copying a word
// or the share of eden that survives. It is given the term's latest samples, oldest
// first: from 1 to [predict.RecentSamples] of them, in a slice that it may change.
// G1's own is a decaying average with a margin.
type Predictor func(samples []float64) float64

// leastForecast stands for any lower one, since the policy divides by costs.
const leastForecast = 1e-9

func (p Predictor) checked(samples []float64) float64 {
	forecast := p(samples)
	if math.IsNaN(forecast) || math.IsInf(forecast, 0) {
		panic(fmt.Sprintf("the pause predictor returned %v for the samples %v", forecast, samples))
	}
	return max(forecast, leastForecast)
}

// TenuringRule returns the age from which the next pause promotes, given the
// survivors of this one and the room for them. MaxTenuringThreshold bounds it.
type TenuringRule func(ages *predict.Ages, capacity region.Words) int

func (own Policies) tenuring(s *option.Set) TenuringRule {
	most := predict.MaxTenuringThreshold.In(s)
	if own.Tenure == nil {
		return predict.Tenuring{Most: most, TargetPercent: predict.TargetSurvivorRatio.In(s)}.Threshold
	}
	return func(ages *predict.Ages, capacity region.Words) int {
		return min(max(own.Tenure(ages, capacity), 0), most)
	}
}

// ranking also returns the reason that a report gives for a chosen region.
func (own Policies) ranking(s *option.Set) (Ranking, string) {
	if own.Rank != nil {
		return own.Rank, "ranked highest"
	}
	switch regionRanking.In(s) {
	case "least-live":
		return LeastLive, "least live data"
	case "random":
		rng := rand.New(rand.NewPCG(1, 1)) // Fixed, so that a simulated run repeats.
		return func(Candidate) float64 { return rng.Float64() }, "drawn at random"
	}
	return Efficiency, "most garbage for its predicted cost"
}

// rankCandidates puts the candidates in order, best first. It scores each once.
func (h *heap) rankCandidates() {
	scores := make([]float64, len(h.regions.all))
	for _, r := range h.candidates {
		cost := h.costOf(r)
		scores[r.index] = h.policy.rank(Candidate{r.index, cost.live.Bytes(), cost.garbage.Bytes(), cost.cards, h.policy.predictOld(cost)})
	}
	slices.SortStableFunc(h.candidates, func(a, b *heapRegion) int { return cmp.Compare(scores[b.index], scores[a.index]) })
}
