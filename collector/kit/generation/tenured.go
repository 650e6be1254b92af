package generation

import (
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

var (
	deadRatio          = option.Percent("MarkSweepDeadRatio", 5, "The share of old that a compaction may leave as dead wood")
	alwaysCompactCount = option.Int("MarkSweepAlwaysCompactCount", 4, 1, 1<<30, "Each full collection whose number is a multiple of this leaves none")
)

// TenuredOptions returns the options of a Tenured space.
func TenuredOptions() option.List { return option.List{deadRatio.Info, alwaysCompactCount.Info} }

// Tenured is an old generation that is filled by bumping and emptied only by compaction.
type Tenured struct {
	evacuate.Buffers
	space       *region.Bump
	allowance   region.Words
	period      int
	compactions int
}

// NewTenured returns an empty space, whose promotion buffers have the given size.
func NewTenured(w *mutator.World, s region.Span, offsets remset.Offsets, buffer region.Words) *Tenured {
	space := region.NewBump(s)
	return &Tenured{
		Buffers:   evacuate.Buffers{Memory: w.Arena.Memory, Source: space, Size: buffer, Offsets: offsets},
		space:     space,
		allowance: region.Words(int64(s.Words()) * int64(deadRatio.In(w.Options)) / 100),
		period:    alwaysCompactCount.In(w.Options),
	}
}

// Allocate implements Old.
func (t *Tenured) Allocate(req mutator.Request) region.Ref {
	block := t.space.Claim(req.Words, req.Words)
	if block.Empty() {
		return region.Nil
	}
	t.Offsets.Record(block)
	return req.Format(t.Memory, block.Start)
}

// Walkable implements Old.
func (t *Tenured) Walkable() region.Span { return t.space.Used() }

// Free implements Old.
func (t *Tenured) Free() region.Words { return t.space.Free().Words() }

// DeadWood implements Old.
func (t *Tenured) DeadWood() region.Words {
	if (t.compactions+1)%t.period == 0 {
		return 0
	}
	return t.allowance
}

// Compacted implements Old.
func (t *Tenured) Compacted(top region.Ref) {
	t.compactions++
	t.space.SetTop(top)
}
