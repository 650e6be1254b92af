package reproduce

import (
	"errors"
	"fmt"
	"math"

	"github.com/gcrig/gcrig/experiments/reproduce/formula"
	"github.com/gcrig/gcrig/experiments/stats"
)

// Claim is a published result, and the criterion that ours is held to.
type Claim struct {
	Name      string   `toml:"name"`
	Published string   `toml:"published"` // What the paper says, and where that was read.
	Ours      string   `toml:"ours"`      // What Value is, in words.
	Value     string   `toml:"value"`
	AtLeast   *float64 `toml:"at_least"`
	AtMost    *float64 `toml:"at_most"`
	Why       string   `toml:"why"` // What is known of why it may not hold. It is shown only then.

	formula formula.Formula
}

// Verdict says where a claim's interval lies.
type Verdict string

// The verdicts.
const (
	Holds        Verdict = "holds"        // Wholly within the criterion.
	Differs      Verdict = "differs"      // Wholly outside it.
	Inconclusive Verdict = "inconclusive" // Across a bound, or there is no interval.
)

func (c *Claim) bounds() (least, most float64) {
	least, most = math.Inf(-1), math.Inf(1)
	if c.AtLeast != nil {
		least = *c.AtLeast
	}
	if c.AtMost != nil {
		most = *c.AtMost
	}
	return least, most
}

func (c *Claim) compile(compiler *formula.Compiler) (err error) {
	switch least, most := c.bounds(); {
	case c.Published == "" || c.Ours == "" || c.Value == "":
		return errors.New("it needs published, ours and value")
	case math.IsInf(least, 0) && math.IsInf(most, 0):
		return errors.New("it needs at_least or at_most")
	case math.IsNaN(least) || math.IsNaN(most) || least > most || math.IsInf(least, 1) || math.IsInf(most, -1):
		return fmt.Errorf("no value is at least %v and at most %v", least, most)
	}
	c.formula, err = compiler.Compile(c.Value, nil)
	return err
}

// Criterion gives the bounds in words.
func (c *Claim) Criterion() string {
	switch {
	case c.AtMost == nil:
		return fmt.Sprint("at least ", *c.AtLeast)
	case c.AtLeast == nil:
		return fmt.Sprint("at most ", *c.AtMost)
	}
	return fmt.Sprint("from ", *c.AtLeast, " to ", *c.AtMost)
}

// Finding is a claim and what a run made of it.
type Finding struct {
	*Claim
	Measured stats.Estimate
	Missing  error // Why there is no measurement.
	Verdict  Verdict
}

func (c *Claim) judge(source formula.Source) Finding {
	f := Finding{Claim: c, Verdict: Inconclusive}
	f.Measured, f.Missing = c.formula.Estimate(source)
	switch least, most := c.bounds(); {
	case f.Missing != nil || !f.Measured.Bounded():
	case least <= f.Measured.Low && f.Measured.High <= most:
		f.Verdict = Holds
	case f.Measured.High < least || most < f.Measured.Low:
		f.Verdict = Differs
	}
	return f
}
