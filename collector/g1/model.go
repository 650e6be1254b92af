package g1

import (
	"time"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// model is the paper's cost model, learned from measured pauses:
//
//	pause = fixed + cards × cost of a card + live words × cost of a word
//
// Costs are in nanoseconds.
type model struct {
	sigma                 float64
	predictor             Predictor // Nil for the usual one.
	samples               []float64 // Scratch.
	fixed, perCard        predict.Series
	perWord, perWordMixed predict.Series
	cardsPerEden          predict.Series   // Marked by mutators, for each eden region.
	cardsPerEntry         predict.Series   // Remembered sets overlap.
	edenSurvival          []predict.Series // By the region's place from the youngest.
	peakSurvival          []float64        // Likewise: the most in any recent pause.
	survivorSurvival      predict.Series
	leftMarked            int // Cards, by the last pause.
	regionWords           float64
}

// oldRegion is what the model needs to know of a candidate.
type oldRegion struct {
	live, garbage region.Words
	cards         int
}

// pauseSample is what one evacuation pause did.
type pauseSample struct {
	kind                           mutator.Kind
	start, end                     time.Duration
	planned                        time.Duration // Its prediction, with the margin.
	failed                         bool
	scan, copying                  mutator.Phase
	marked                         int            // Cards, at its start...
	leftMarked                     int            // ...and at its end.
	entries                        int            // In the remembered sets of its old regions.
	edenUsed, edenSurvived         []region.Words // Oldest first.
	survivorUsed, survivorSurvived region.Words
	oldAfter                       int // Regions.
}

// sampleWeight is HotSpot's: the last three or so pauses dominate.
const sampleWeight = 0.3

func series(guess float64) predict.Series { return predict.Series{Weight: sampleWeight, Guess: guess} }

// newModel guesses low costs by HotSpot's standards, and that everything survives.
func newModel(sigma float64, regionSize region.Bytes) model {
	return model{
		sigma: sigma, regionWords: float64(regionSize.Words()),
		fixed: series(200_000), perCard: series(150), perWord: series(6), perWordMixed: series(8),
		cardsPerEden: series(float64(regionSize) / 1024), cardsPerEntry: series(1), survivorSurvival: series(1),
	}
}

// of predicts the next value of a series.
func (m *model) of(s *predict.Series) float64 {
	if m.predictor == nil || s.Samples() == 0 {
		return s.Predict(m.sigma)
	}
	m.samples = s.AppendRecent(m.samples[:0])
	return m.predictor.checked(m.samples)
}

// survival predicts the share of an eden region that survives, by its place from the youngest.
func (m *model) survival(age int) float64 {
	if len(m.edenSurvival) == 0 {
		return 1
	}
	return min(1, m.of(&m.edenSurvival[min(age, len(m.edenSurvival)-1)]))
}

// peakDecay is how much of a peak is remembered after a pause: half after about 70.
const peakDecay = 0.99

// fearedSurvival is survival, or a recent peak if that is higher. Programs change
// phase, and an average would have forgotten the last costly one by the time it returns.
func (m *model) fearedSurvival(age int) float64 {
	if len(m.peakSurvival) == 0 {
		return 1
	}
	return max(m.survival(age), m.peakSurvival[min(age, len(m.peakSurvival)-1)])
}

func (m *model) survivorWords(used region.Words) float64 {
	return float64(used) * min(1, m.of(&m.survivorSurvival))
}

func (m *model) youngTime(cards, words float64) time.Duration {
	return time.Duration(m.of(&m.fixed) + float64(cards*m.of(&m.perCard)) + float64(words*m.of(&m.perWord)))
}

func (m *model) youngWords(edenUsed []region.Words, survivorUsed region.Words) float64 {
	words := m.survivorWords(survivorUsed)
	for i, used := range edenUsed {
		words += float64(float64(used) * m.survival(len(edenUsed)-1-i))
	}
	return words
}

func (m *model) predictYoung(s *pauseSample) time.Duration {
	return m.youngTime(float64(s.marked), m.youngWords(s.edenUsed, s.survivorUsed))
}

// expect returns the likeliest length of a pause: its prediction with no margin.
func (m model) expect(s *pauseSample, olds []oldRegion) time.Duration {
	m.sigma = 0
	length := m.predictYoung(s)
	for _, r := range olds {
		length += m.predictOld(r)
	}
	return length
}

func (m *model) predictOld(r oldRegion) time.Duration {
	cards := float64(r.cards) * min(1, m.of(&m.cardsPerEntry))
	return time.Duration(float64(cards*m.of(&m.perCard)) + float64(float64(r.live)*m.of(&m.perWordMixed)))
}

// The least work from which a unit cost is taken. Below it, the time is mostly overhead.
const (
	leastCards = 1000
	leastWords = 32 << 10
)

func (m *model) learn(s *pauseSample) {
	for age := range m.peakSurvival {
		m.peakSurvival[age] *= peakDecay
	}
	for i, used := range s.edenUsed {
		if age := len(s.edenUsed) - 1 - i; used > 0 {
			for len(m.edenSurvival) <= age {
				m.edenSurvival = append(m.edenSurvival, series(1))
			}
			survived := float64(s.edenSurvived[i]) / float64(used)
			m.edenSurvival[age].Add(survived)
			m.peakSurvival = append(m.peakSurvival, make([]float64, len(m.edenSurvival)-len(m.peakSurvival))...)
			m.peakSurvival[age] = max(survived, m.peakSurvival[age])
		}
	}
	if s.survivorUsed > 0 {
		m.survivorSurvival.Add(float64(s.survivorSurvived) / float64(s.survivorUsed))
	}

	fixed, cards, words := s.end-s.start, float64(s.scan.Cards), float64(s.copying.Bytes/8)
	if cards >= leastCards {
		m.perCard.Add(float64(s.scan.Duration) / cards)
		fixed -= s.scan.Duration
	}
	if words >= leastWords {
		cost := &m.perWord
		if s.kind == mutator.Mixed {
			cost = &m.perWordMixed
		}
		cost.Add(float64(s.copying.Duration) / words)
		fixed -= s.copying.Duration
	}
	m.fixed.Add(float64(fixed))
	if s.entries > 0 {
		m.cardsPerEntry.Add(max(0, cards-float64(s.marked)) / float64(s.entries))
	}
	if len(s.edenUsed) > 0 {
		m.cardsPerEden.Add(float64(max(0, s.marked-m.leftMarked)) / float64(len(s.edenUsed)))
	}
	m.leftMarked = s.leftMarked
}
