package steal_test

import (
	"flag"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/sched"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// trace visits a tree of tasks, halting the pool now and then. Each must be visited
// once, and never while another worker believes that it is alone.
func trace(t *rapid.T, machine *sched.Machine, workers int) {
	tasks, fan, haltEvery := rapid.IntRange(1, 400).Draw(t, "tasks"), rapid.IntRange(1, 9).Draw(t, "fan"), rapid.IntRange(5, 500).Draw(t, "halt")
	pool, gang := steal.NewPool(machine, workers+1), machine.NewGang("worker", workers)
	visits := make([]atomic.Int32, tasks)
	var busy atomic.Int32
	drain := func(worker int) {
		for s := pool.Stack(worker); s.More(); busy.Add(-1) {
			alone, others := s.Alone(), busy.Add(1)-1
			if len(s.Near) == 0 {
				s.Fetch()
			}
			task := int(s.Near[len(s.Near)-1])
			s.Near = s.Near[:len(s.Near)-1]
			visits[task].Add(1)
			for child := task*fan + 1; child <= task*fan+fan && child < tasks; child++ {
				if child%3 == 0 {
					s.Near = append(s.Near, steal.Task(child))
				} else {
					s.Far = append(s.Far, steal.Task(child))
				}
			}
			if machine.Work(sched.MarkObject, 1); alone && (others > 0 || busy.Load() > 1) {
				panic("a worker that was alone had company")
			}
			if task%haltEvery == 0 {
				pool.Halt()
			}
		}
	}
	pool.Stack(workers).Far = []steal.Task{0} // On a stack that no worker of this gang owns.
	err := machine.Run("worker 0", func() {
		for !pool.Empty() {
			pool.Run(gang, drain)
		}
	})
	for task := range visits {
		if n := visits[task].Load(); n != 1 || err != nil {
			t.Fatalf("task %d was visited %d times: %v", task, n, err)
		}
	}
}

func TestEachTaskIsDoneOnceInAnyInterleaving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trace(t, sched.Simulated(sched.Simulation{
			Cores: 2, Seed: rapid.Uint64().Draw(t, "seed"), Costs: sched.DefaultCosts(),
			Explore: &sched.Exploration{Depth: rapid.IntRange(1, 200).Draw(t, "depth"), Steps: 1000, MaxSteps: 1_000_000},
		}), rapid.SampledFrom([]int{2, 3, 4, 1, 9, sched.MaxCores}).Draw(t, "workers"))
	})
}

func TestEachTaskIsDoneOnceOnRealThreads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { trace(t, sched.Real(), rapid.IntRange(1, 4).Draw(t, "workers")) })
}
