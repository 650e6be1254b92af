package reproduce

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/reproduce/formula"
)

// world is made-up data: a value for each reading of a claim.
type world map[readingKey]float64

type readingKey struct {
	cell *formula.Cell
	name string
}

// source adds a little noise, so that verdicts rest on intervals.
func (w world) source(r formula.Reading, repetition int) (float64, error) {
	return w[readingKey{r.Cell, r.Name}] * (1 + 1e-6*float64(repetition*r.Cell.First.Cell%3)), nil
}

// scatter gives settings their true values, and the other readings random ones.
func (w world) scatter(c *Claim, rng *rand.Rand, spread float64) {
	for _, r := range c.formula.Readings {
		config := r.Cell.First.Config
		truth := map[string]float64{"heap_bytes": float64(config.Heap), "size": float64(*config.Size)}
		w[readingKey{r.Cell, r.Name}] = cmp.Or(truth[r.Name], math.Exp(spread*rng.NormFloat64()))
	}
}

// search changes one reading at a time until c has the verdict that is wanted.
func search(c *Claim, wanted Verdict) bool {
	rng, w := rand.New(rand.NewPCG(1, 2)), world{}
	least, most := c.bounds()
	distance := func() float64 {
		value := c.formula.Value(func(r formula.Reading) float64 { return w[readingKey{r.Cell, r.Name}] })
		outside := max(least-value, value-most)
		if wanted == Differs {
			return -outside
		}
		return outside
	}
	for step := range 40_000 {
		if step%1000 == 0 {
			w.scatter(c, rng, float64(step/1000%2*4))
		}
		r := c.formula.Readings[rng.IntN(len(c.formula.Readings))]
		key, before := readingKey{r.Cell, r.Name}, distance()
		old := w[key]
		w[key] *= math.Exp(rng.NormFloat64() * math.Pow(10, 1-3*rng.Float64()))
		switch after := distance(); {
		case after < 0 && c.judge(w.source).Verdict == wanted:
			return true
		case after > before || math.IsNaN(after) && !math.IsNaN(before):
			w[key] = old
		}
	}
	return false
}

func TestEachCriterionCanHoldAndCanDiffer(t *testing.T) {
	claims := 0
	for _, name := range Shipped() {
		p, err := Open(catalogue.Builtin(), name)
		if err == nil {
			err = p.Prepare(Sampling{})
		}
		if err != nil {
			t.Error(err)
			continue
		}
		if claims += len(p.Claims); len(p.Charts) == 0 {
			t.Errorf("%s has no figure", name)
		}
		for _, c := range p.Claims {
			for _, wanted := range []Verdict{Differs, Holds} {
				if !search(c, wanted) {
					t.Errorf("%s: %s: no data was found on which it %s", name, c.Name, wanted)
				}
			}
		}
	}
	if claims < 35 {
		t.Errorf("only %d claims ship", claims)
	}
}
