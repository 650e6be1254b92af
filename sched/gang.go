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
	round       atomic.Uint64
	busy        atomic.Int32
	start, done *Signal
}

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
	for round := uint64(1); ; round++ {
		g.start.Await(func() bool { return g.round.Load() == round })
		g.task(worker)
		if g.busy.Add(-1) == 0 {
			g.done.Notify()
		}
	}
}

// Run calls task on every worker, and returns when all have finished.
func (g *Gang) Run(task func(worker int)) {
	if g.size == 1 {
		task(0)
		return
	}
	g.task = task
	g.busy.Store(int32(g.size - 1))
	g.round.Add(1)
	g.start.Notify()
	task(0)
	g.done.Await(func() bool { return g.busy.Load() == 0 })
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
	g.Run(func(worker int) {
		for item := next.Add(1); item <= int64(n); item = next.Add(1) {
			task(worker, int(item-1))
		}
	})
}
