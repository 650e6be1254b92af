package kit

import (
	"sync/atomic"
	"time"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/sched"
)

// ExplicitGCInvokesConcurrent is for collectors that have both a cycle and a full collection.
var ExplicitGCInvokesConcurrent = option.Bool("ExplicitGCInvokesConcurrent", false,
	"Answer the program's request with a concurrent cycle, not a full collection")

// Cycles is the thread that runs a collector's concurrent cycles, one at a time.
type Cycles struct {
	*mutator.Background
	changed      *sched.Signal
	poked        atomic.Bool
	begun, ended atomic.Int64
}

// NewCycles starts the thread. It runs cycle after each Begin. While idle it calls
// consider, which may call Begin, after each Poke and at least once a period.
func NewCycles(w *mutator.World, name string, period time.Duration, consider, cycle func()) *Cycles {
	c := &Cycles{changed: w.Machine.NewSignal("a cycle to begin or end")}
	c.Background = w.NewBackground(name, func(b *mutator.Background) {
		for {
			b.Await(c.changed, period, func() bool { return c.Active() || c.poked.Load() })
			if c.poked.Store(false); !c.Active() {
				consider()
			}
			if c.Active() {
				cycle()
				c.ended.Add(1)
				c.changed.Notify()
			}
		}
	})
	return c
}

// Active reports whether a cycle has begun and not ended.
func (c *Cycles) Active() bool { return c.ended.Load() < c.begun.Load() }

// Begun returns the number of cycles that have begun.
func (c *Cycles) Begun() int64 { return c.begun.Load() }

// Begin starts a cycle. None may be active. Call it from consider, or in a pause.
func (c *Cycles) Begin() {
	c.BeginCycle()
	c.begun.Add(1)
	c.changed.Notify()
}

// Poke has the thread consider a cycle, once it is idle.
func (c *Cycles) Poke() {
	c.poked.Store(true)
	c.changed.Notify()
}

// Sleep lets the cycle wait, while pauses go ahead.
func (c *Cycles) Sleep(d time.Duration) { c.Await(c.changed, d, func() bool { return false }) }

// awaitEnd blocks m until n cycles have ended or been abandoned.
func (c *Cycles) awaitEnd(m *mutator.Mutator, n int64) {
	m.Block(func() { c.changed.Await(func() bool { return c.ended.Load() >= n }) })
}

// Complete stalls m until a cycle that begins after this call has ended. If it has
// to ask for one, it calls start in a pause, and start must call Begin.
func (c *Cycles) Complete(m *mutator.Mutator, cause mutator.Cause, start func()) {
	earlier := c.Begun()
	m.Stall(cause, func() {
		c.awaitEnd(m, earlier)
		for c.Begun() == earlier {
			m.Pause(func() {
				if c.Begun() == earlier {
					start()
				}
			})
		}
		c.awaitEnd(m, earlier+1)
	})
}
