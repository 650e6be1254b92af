package generation

import (
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// Guaranteed reports whether old has room for the usual promotion, or else for all of young.
func (h *Heap) Guaranteed() bool {
	young := h.Eden.Used().Words() + h.From.Used().Words()
	return h.To.Used().Empty() && float64(h.Old.Free()) >= min(h.Promotion.Padded(), float64(young))
}

// Minor collects the young generation. It collects everything instead if the
// promotion guarantee does not hold, and afterwards if promotion fails.
func (h *Heap) Minor(cause mutator.Cause) {
	if h.youngFailed || !h.Guaranteed() {
		h.world.Log.Info("full collection in place of a young one: the promotion guarantee does not hold",
			zap.Int64("old_free_bytes", int64(h.Old.Free().Bytes())), zap.Float64("padded_promotion_bytes", 8*h.Promotion.Padded()))
		h.Promotion.Add(0)
		h.Full(cause)
	} else if !h.Scavenge(cause) {
		h.Full(mutator.PromotionFailed)
	}
}

// toSpace is the survivor space that is being filled.
type toSpace struct {
	*Space
	overflowed atomic.Bool
}

func (t *toSpace) Claim(least, most region.Words) region.Span {
	claim := t.Space.Claim(least, most)
	if claim.Empty() {
		t.overflowed.Store(true)
	}
	return claim
}

// Scavenge collects the young generation, whose to-space must be empty. If it
// reports that promotion failed, a full collection must follow in the same pause.
func (h *Heap) Scavenge(cause mutator.Cause) (ok bool) {
	w, e := h.world, h.evacuator
	w.Collection(mutator.Young, cause, func(c *mutator.Collection) {
		if h.BeforeYoung != nil {
			h.BeforeYoung()
		}
		h.flag(h.Young(), evacuate.Young|evacuate.Condemned)
		h.flag(h.To.Span, evacuate.Young)
		h.toSpace = toSpace{Space: h.To}
		oldTop := h.Old.Walkable().End

		e.Begin(h.threshold)
		h.remembered.scan()
		e.Copy(false)
		result := e.End()
		h.remembered.scavenged(region.Span{Start: oldTop, End: h.Old.Walkable().End})

		h.From, h.To = h.To, h.From
		if c.Failed = len(result.Failed) > 0; c.Failed {
			w.Log.Info("promotion failed", zap.Int("objects_left", len(result.Failed)))
			return
		}
		for _, emptied := range []*Space{h.Eden, h.To} {
			w.Check.Freed(emptied.Used())
			emptied.refill(emptied.Start)
		}
		h.Promotion.Add(float64(result.Promoted))
		w.Count(PromotedBytes, int64(result.Promoted.Bytes()))
		overflowed := h.toSpace.overflowed.Load()
		if overflowed {
			w.Count(SurvivorOverflows, 1)
		}
		h.threshold = h.Policy.Scavenged(c, result, overflowed)
		c.Tenuring, ok = h.threshold, true
		w.ResizeBuffers(h.Eden.Words())
		if h.AfterYoung != nil {
			h.AfterYoung()
		}
	})
	return ok
}

func (h *Heap) flag(s region.Span, flag evacuate.Flag) {
	flags := h.evacuator.Flags[h.Grid.Index(s.Start):h.Grid.Index(s.End)]
	for i := range flags {
		flags[i] = flag
	}
}

// Full compacts the whole heap. Young objects move to old as far as they fit.
func (h *Heap) Full(cause mutator.Cause) {
	h.world.Collection(mutator.Full, cause, func(c *mutator.Collection) {
		if h.BeforeFull != nil {
			h.BeforeFull(c)
		}
		old, lastDitch := h.Old.Walkable(), cause == mutator.LastDitch
		h.compactor.Mark(lastDitch)
		h.remembered.forget()
		if allowance := h.Policy.DeadWood(c, h.Marks, old); allowance > 0 && !lastDitch {
			h.compactor.LeaveDeadWood(old, allowance)
		}
		h.world.Count(TenuredGarbage, int64((h.Layout.Old.Words() - h.Old.Free() - h.Marks.Count(old)).Bytes()))

		if h.To.Start < h.From.Start {
			h.From, h.To = h.To, h.From
		}
		young := []*Space{h.Eden, h.From, h.To}
		spaces := []compact.Space{{Span: h.Layout.Old, Top: old.End}}
		for _, s := range young {
			spaces = append(spaces, compact.Space{Span: s.Span, Top: s.Top(), Boundary: s.boundary})
		}
		if h.FullGang.Size() > 1 {
			spaces[0].Boundary = func(r region.Ref) region.Ref { return h.Offsets[r/remset.CardWords] }
		}
		h.compactor.Slide(spaces)
		h.Old.Compacted(spaces[0].Top)
		for i, s := range young {
			s.refill(spaces[i+1].Top)
		}
		if h.From.Used().Empty() {
			h.From, h.To = h.To, h.From
		}

		crowded := !h.Eden.Used().Empty() || !h.From.Used().Empty()
		if crowded {
			h.remembered.suspect(region.Span{Start: old.Start, End: spaces[0].Top})
		}
		h.youngFailed = crowded && !h.Guaranteed()
	})
}
