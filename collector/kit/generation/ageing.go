package generation

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// ageing is the Policy of Serial and CMS.
type ageing struct {
	heap     *Heap
	tenuring *predict.Tenuring // Nil if the threshold is fixed.
}

func newAgeing(h *Heap) ageing {
	if s := h.world.Options; adaptiveTenuring.In(s) {
		return ageing{h, &predict.Tenuring{Most: h.MaxTenuring, TargetPercent: predict.TargetSurvivorRatio.In(s)}}
	}
	return ageing{heap: h}
}

func (a ageing) Scavenged(c *mutator.Collection, result *evacuate.Result, _ bool) int {
	h := a.heap
	if a.tenuring == nil {
		return h.MaxTenuring
	}
	threshold := a.tenuring.Threshold(&result.Ages, h.From.Words())
	h.world.Log.Info("tenuring threshold set by the survivors' ages", zap.Int("gc_id", c.GC), zap.Int("threshold", threshold),
		zap.Int64("survivor_bytes", int64(result.Ages.Total().Bytes())), zap.Int64("promoted_bytes", int64(result.Promoted.Bytes())))
	return threshold
}

func (a ageing) DeadWood(*mutator.Collection, region.Bitmap, region.Span) region.Words {
	return a.heap.Old.DeadWood()
}
