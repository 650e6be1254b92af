package sched

import (
	"fmt"
	"sync/atomic"
)

// Gang is a fixed set of workers that run one task at a time. Worker 0 is the
// thread that calls Run, so a gang of one needs no hand-over.
type Gang struct {
	size        int
	task        func(worker int)
	state       atomic.Uint64 // The round, whether it is closed, and how many workers have joined it.
	finished    atomic.Uint64 // Of those.
	start, done *Signal
}

// The parts of a gang's state.
const (
	closed   = 1 << 16
	oneRound = 1 << 17
)

// NewGang returns a gang of size collector workers.
func (m *Machine) NewGang(name string, size int) *Gang {
	g := &Gang{size: size, start: m.NewSignal("a task for " + name), done: m.NewSignal("the end of each " + name)}
	for worker := 1; worker < size; worker++ {
		m.Go(fmt.Sprintf("%s %d", name, worker), Collector, func() { g.serve(worker) })
	}
	return g
}

// Size returns the number of workers.
func (g *Gang) Size() int { return g.size }

func (g *Gang) serve(worker int) {
	for round := uint64(0); ; {
		g.start.Await(func() bool { return g.state.Load()/oneRound != round })
		state := g.state.Load()
		for state&closed == 0 && !g.state.CompareAndSwap(state, state+1) {
			state = g.state.Load()
		}
		if round = state / oneRound; state&closed == 0 {
			g.task(worker)
			g.finished.Add(1)
			g.done.Notify()
		}
	}
}

// Run calls task on every worker, and returns when all have finished.
func (g *Gang) Run(task func(worker int)) { g.run(task, true) }

// Offer is Run for a task that worker 0 can finish alone. It does not wait for a
// worker that is still waking by then, which can take longer than a short pause.
func (g *Gang) Offer(task func(worker int)) { g.run(task, false) }

func (g *Gang) run(task func(worker int), all bool) {
	if g.size == 1 {
		task(0)
		return
	}
	g.task = task
	g.finished.Store(0)
	g.state.Store((g.state.Load()/oneRound + 1) * oneRound)
	g.start.Notify()
	task(0)
	joined := uint64(g.size - 1)
	if !all {
		joined = g.state.Or(closed) % closed
	}
	g.done.Await(func() bool { return g.finished.Load() == joined })
}

// Each shares the items 0 to n-1 among the workers.
func (g *Gang) Each(n int, task func(worker, item int)) {
	if n == 1 {
		task(0, 0)
	}
	if n <= 1 {
		return
	}
	var next atomic.Int64
	g.Offer(func(worker int) {
		for item := next.Add(1); item <= int64(n); item = next.Add(1) {
			task(worker, int(item-1))
		}
	})
}
