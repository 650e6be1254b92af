package marksweep

import (
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// occupancy is the cause of a cycle that the trigger started.
const occupancy mutator.Cause = "occupancy"

const (
	// logSize is how many grey objects a mutator hands over at a time.
	logSize = 256
	// stepLogs is the most logs that the marker takes up between looks at the safepoint.
	stepLogs = 64
)

// cycle is concurrent marking.
type cycle struct {
	*kit.Cycles
	heap                     *heap
	world                    *mutator.World
	gang                     *sched.Gang
	greyed                   *remset.Queue // By the barriers.
	style                    style
	black, explicit, measure bool
	percent, rounds          int
	trigger                  atomic.Uint32 // The words in use at which a cycle is due.

	cause     mutator.Cause
	shades    int64
	rescanned mutator.Work
	seen      []uint64 // With unscanned, for measuring floating garbage.
	unscanned []region.Ref
}

func newCycle(h *heap, style style, black bool, gang *sched.Gang) *cycle {
	w, s := h.world, h.world.Options
	c := &cycle{
		heap: h, world: w, gang: gang, greyed: remset.NewQueue(w.Machine, w.Machine.Batch(logSize)), style: style, black: black,
		explicit: kit.ExplicitGCInvokesConcurrent.In(s), measure: measureFloating.In(s), percent: triggerPercent.In(s), rounds: markingRounds.In(s),
	}
	c.setTrigger()
	c.Cycles = kit.NewCycles(w, "marker", sched.Forever, c.consider, c.run)
	if style != yuasa {
		w.Check.Require(strongInvariant, c.tricolour)
	}
	return c
}

func (c *cycle) setTrigger() {
	used := c.heap.Used()
	c.trigger.Store(uint32(used) + uint32(int64(c.world.Arena.Words()-used)*int64(c.percent)/100))
}

func (c *cycle) due() bool { return uint32(c.heap.Used()) >= c.trigger.Load() }

func (c *cycle) pokeIfDue() {
	if !c.Active() && c.due() {
		c.Poke()
	}
}

func (c *cycle) consider() {
	if c.due() {
		c.begin(occupancy, "the heap is above its trigger")
	}
}

func (c *cycle) begin(cause mutator.Cause, reason string) {
	c.world.Log.Info("cycle starts: "+reason, zap.Int64("used_bytes", int64(c.heap.Used().Bytes())),
		zap.Int64("trigger_bytes", int64(region.Words(c.trigger.Load()).Bytes())))
	c.cause = cause
	c.Begin()
}

// run stops at the first phase that finds the cycle has been taken from it.
func (c *cycle) run() {
	h := c.heap
	if c.Phase("concurrent-sweep", h.Sweep) && h.marker.ClearConcurrently(c.Background, "concurrent-reset", c.world.Arena.Span) &&
		c.Pause(c.initialMark) && c.concurrentMark() {
		c.Pause(func() { c.remark(c.cause) })
	}
}

func (c *cycle) initialMark() {
	h, w := c.heap, c.world
	w.Collection(mutator.InitialMark, c.cause, func(*mutator.Collection) {
		w.Phase("scan-roots", h.marker.GreyRoots)
		h.Black = c.black && (w.Fault != AllocateWhite || c.style != yuasa)
		h.marker.Shared = h.Black || c.style == steele // Steele's barrier needs each mark to be a fence.
		h.setMarking(true)
	})
}

// concurrentMark ends when the marker has caught up with the barrier. Mutators can grey
// objects for ever, so after some rounds it leaves the rest to the remark.
func (c *cycle) concurrentMark() bool {
	rounds := 0
	return c.Phase("concurrent-mark", func(work *mutator.Work) bool {
		caughtUp := false
		for logs := 0; logs < stepLogs && !caughtUp && !c.Interrupted(); logs++ {
			caughtUp = !c.greyed.Take(c.takeUp)
		}
		if !c.heap.marker.Step(c.Background, c.gang, work) {
			return false
		}
		if caughtUp {
			rounds++
		}
		return rounds >= c.rounds
	})
}

func (c *cycle) remark(cause mutator.Cause) {
	h, w := c.heap, c.world
	w.Collection(mutator.Remark, cause, func(*mutator.Collection) {
		h.setMarking(false)
		h.Black, h.marker.Shared = false, false
		if c.style != yuasa && w.Fault != RemarkSkipsRoots {
			w.Count(RescannedRoots, w.Phase("scan-roots", h.marker.GreyRoots).Objects)
		}
		rest := w.Phase("mark", func() mutator.Work {
			c.greyed.Drain(c.takeUp)
			return h.marker.Drain()
		})
		c.report(rest.Bytes)
		w.ProcessReferences(h.marker, false)
		w.Check.Marked(h.marker.Live)
		h.beginSweep()
	})
}
