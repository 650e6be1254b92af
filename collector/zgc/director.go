package zgc

import (
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/sched"
)

// demands is the cycles that mutators wait for. One cycle serves all that came before it began.
type demands struct {
	lock    *sched.Mutex
	wanted  plan  // The widest that no cycle has taken up.
	made    int64 // Numbers them.
	serving int64
	served  atomic.Int64
	events  atomic.Int64 // Counts freed pages and ended cycles.
	changed *sched.Signal
	ended   atomic.Int64 // Cycles.
	futile  atomic.Int32 // Cycles in a row that left mutators short of pages.
	stalled atomic.Bool  // A mutator has stalled since the last cycle ended.
	taken   int64        // The pages that mutators had taken then.
}

func (d *demands) init(machine *sched.Machine) {
	d.lock, d.changed = machine.NewMutex("the demands for a cycle"), machine.NewSignal("a free page, or the end of a cycle")
}

func (d *demands) progress() {
	d.events.Add(1)
	d.changed.Notify()
}

// demand asks for a cycle, and returns a test of whether it has ended.
func (h *heap) demand(p plan) func() bool {
	d := &h.demands
	d.lock.Lock()
	if p.scope > d.wanted.scope {
		d.wanted = p
	}
	d.made++
	number := d.made
	d.lock.Unlock()
	h.cycles.Poke()
	return func() bool { return d.served.Load() >= number }
}

// Collect implements mutator.Collector.
func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	p := plan{promoting, cause}
	if cause == mutator.LastDitch {
		p.scope = everything
	}
	m.Stall(cause, func() { h.complete(m, p) })
}

func (h *heap) complete(m *mutator.Mutator, p plan) {
	served := h.demand(p)
	m.Block(func() { h.demands.changed.Await(served) })
}

// pagesTaken has the rules tried again if mutators have taken enough. The last n pages brought them to total.
func (h *heap) pagesTaken(total int64, n int) {
	if step := int64(h.policy.sampleStep()); total/step != (total-int64(n))/step {
		h.cycles.Poke()
	}
}

func (h *heap) usage() usage {
	return usage{h.world.Machine.Now(), h.pages.available(), int(h.pages.old.Load()), h.pages.taken.Load()}
}

// consider begins a cycle if a mutator or a rule asks for one.
func (h *heap) consider() {
	d := &h.demands
	d.lock.Lock()
	p := d.wanted
	d.wanted, d.serving = plan{}, d.made
	d.lock.Unlock()

	u := h.usage()
	h.policy.sample(u)
	if p.scope == nothing {
		p = h.policy.decide(u)
	}
	if p.scope == nothing {
		return
	}
	p.scope = max(p.scope, h.policy.usualScope(u))
	h.plan, h.policy.started = p, u
	h.world.Log.Info("cycle begins", zap.Stringer("scope", p.scope), zap.String("cause", string(p.cause)),
		zap.Int("available_pages", u.available), zap.Int("old_pages", u.old),
		zap.Float64("pages_per_second", h.policy.rate.Predict(0)), zap.Float64("pages_needed", h.policy.needed(p.scope)))
	h.cycles.Begin()
}

func (h *heap) cycleEnded() {
	d, u := &h.demands, h.usage()
	h.policy.ended(h.plan.scope, u)
	if h.plan.major() {
		h.world.Count(majorCycles, 1)
	} else {
		h.world.Count(minorCycles, 1)
	}
	if d.stalled.Swap(false) && h.almostNothing(u.available+int(u.taken-d.taken)) {
		d.futile.Add(1)
	} else {
		d.futile.Store(0)
	}
	d.taken = u.taken
	d.served.Store(d.serving)
	d.ended.Add(1)
	d.progress()
	h.cycles.Poke()
}
