package compact

import (
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// DeadWood is the counter of dead bytes that compactions have left in place.
const DeadWood = "dead-wood-bytes"

var (
	// DeadRatio trades space for moving less.
	DeadRatio = option.Percent("MarkSweepDeadRatio", 5, "The share of old that a compaction may leave as dead wood; under Parallel Old, the least such share").
			Derived("5, or 1 under Parallel Old")
	alwaysCompactCount = option.Int("MarkSweepAlwaysCompactCount", 4, 1, 1<<30, "Each full collection whose number is a multiple of this leaves none")
)

// AllowanceOptions returns the options of NewAllowance.
func AllowanceOptions() option.List { return option.List{DeadRatio.Info, alwaysCompactCount.Info} }

// Allowance is Serial Old's rule for dead wood. The zero Allowance leaves none.
type Allowance struct {
	words               region.Words
	period, compactions int
}

// NewAllowance returns the rule for a space of the given capacity.
func NewAllowance(s *option.Set, capacity region.Words) Allowance {
	return Allowance{words: region.Words(int64(capacity) * int64(DeadRatio.In(s)) / 100), period: alwaysCompactCount.In(s)}
}

// Next counts a compaction, and returns how much it may leave.
func (a *Allowance) Next() region.Words {
	if a.compactions++; a.compactions == a.period {
		a.compactions = 0
		return 0
	}
	return a.words
}

// LeaveDeadWood treats the dead runs at the start of s as live, up to an allowance,
// so that the objects among them need not move.
func (c *Compactor) LeaveDeadWood(s region.Span, allowance region.Words) {
	w, left, runs := c.world, region.Words(0), 0
	for ; ; runs++ {
		s.Start = c.Bits.NextClear(s)
		dead := region.Span{Start: s.Start, End: c.Bits.NextSet(s)}
		if dead.Empty() || left+dead.Words() > allowance {
			break
		}
		w.Check.Freed(dead)
		w.Arena.Fill(dead)
		c.Bits.Set(dead)
		if c.offsets != nil {
			c.offsets.Record(dead)
		}
		left += dead.Words()
	}
	w.Machine.Work(sched.WalkObject, runs)
	w.Count(DeadWood, int64(left.Bytes()))
}
