package generation

import (
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// Tenured is an old generation that is filled by bumping and emptied only by compaction.
type Tenured struct {
	evacuate.Buffers
	Allowance compact.Allowance // None, unless it is set.
	space     *region.Bump
}

// NewTenured returns an empty space, whose promotion buffers have the given size.
func NewTenured(w *mutator.World, s region.Span, offsets remset.Offsets, buffer region.Words) *Tenured {
	space := region.NewBump(s)
	return &Tenured{
		Buffers: evacuate.Buffers{Memory: w.Arena.Memory, Source: space, Size: buffer, Offsets: offsets},
		space:   space,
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
func (t *Tenured) DeadWood() region.Words { return t.Allowance.Next() }

// Compacted implements Old.
func (t *Tenured) Compacted(top region.Ref) { t.space.SetTop(top) }
