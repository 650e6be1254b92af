package marksweep

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// report counts a cycle's work, when no grey object is left and before references are processed.
func (c *cycle) report(inRemark region.Bytes) {
	w := c.world
	w.Count(Cycles, 1)
	w.Count(RemarkBytes, int64(inRemark))
	w.Count(BarrierShades, c.shades)
	w.Count(RescannedObjects, c.rescanned.Objects)
	w.Count(RescannedBytes, int64(c.rescanned.Bytes))
	c.shades, c.rescanned = 0, mutator.Work{}
	if !c.measure {
		return
	}
	var marked, floating region.Bytes
	w.Machine.Unclocked(func() {
		marked = c.heap.Live.Count(w.Arena.Span).Bytes()
		floating = marked - c.reachable()
	})
	w.Count(MarkedBytes, int64(marked))
	w.Count(FloatingBytes, int64(floating))
	w.Log.Info("marking ends", zap.Int64("marked_bytes", int64(marked)), zap.Int64("floating_bytes", int64(floating)))
}

// reachable returns the size of all that is strongly reachable. It shares no code
// with the marker, and keeps its own marks in Go's heap, so they are not counted as metadata.
func (c *cycle) reachable() (total region.Bytes) {
	arena := c.world.Arena
	if c.seen == nil {
		c.seen = make([]uint64, arena.End/64+1)
	}
	clear(c.seen)
	visit := func(r region.Ref) {
		if bit := uint64(1) << (r % 64); arena.Contains(r) && c.seen[r/64]&bit == 0 {
			c.seen[r/64] |= bit
			c.unscanned = append(c.unscanned, r)
		}
	}
	for _, root := range c.world.NamedRoots {
		visit(*root)
	}
	for len(c.unscanned) > 0 {
		r := c.unscanned[len(c.unscanned)-1]
		c.unscanned = c.unscanned[:len(c.unscanned)-1]
		total += arena.Size(r).Bytes()
		for slot, end := arena.Slots(r, arena.Shape(r)); slot < end; slot++ {
			visit(arena.Slot(slot).Ref())
		}
	}
	return total
}
