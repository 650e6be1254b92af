package sched_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gcrig/gcrig/sched"
)

func simulated(cores int, seed uint64) *sched.Machine {
	return sched.Simulated(sched.Simulation{Cores: cores, Seed: seed, Costs: sched.Costs{sched.Compute: 1000}})
}

func exploring(seed uint64) *sched.Machine {
	return sched.Simulated(sched.Simulation{
		Cores: 2, Seed: seed, Costs: sched.DefaultCosts(), Explore: &sched.Exploration{Depth: 8, Steps: 100, MaxSteps: 50_000},
	})
}

func onEachMachine(t *testing.T, test func(*testing.T, *sched.Machine)) {
	for name, m := range map[string]*sched.Machine{"real": sched.Real(), "simulated": simulated(2, 1), "exploring": exploring(1)} {
		t.Run(name, func(t *testing.T) { test(t, m) })
	}
}

func never() bool { return false }

func TestAParentDoesNotRunAheadOfItsChild(t *testing.T) {
	m, steps, seen := simulated(2, 1), 0, -1
	err := m.Run("parent", func() {
		m.Go("child", sched.Mutator, func() { seen = steps })
		for ; steps < 100; steps++ {
			m.Work(sched.Compute, 10_000)
		}
	})
	if err != nil || seen < 0 || seen > 1 {
		t.Errorf("the child began after %d of its parent's steps: %v", seen, err)
	}
}

func TestADeadlockSaysWhoWaitsForWhat(t *testing.T) {
	for _, m := range []*sched.Machine{simulated(2, 1), exploring(1)} {
		lock := m.NewMutex("the fork")
		err := m.Run("Plato", func() {
			lock.Lock()
			m.Go("Kant", sched.Collector, lock.Lock)
			m.NewSignal("dinner").Await(never)
		})
		if !errors.Is(err, sched.ErrDeadlock) || !strings.HasSuffix(err.Error(), "Plato waits for dinner; Kant waits for the fork") {
			t.Errorf("got %v", err)
		}
	}
}

func TestALivelockEndsAndPollingIsNotOne(t *testing.T) {
	for _, helped := range []bool{false, true} {
		for seed := range uint64(5) {
			m, done := exploring(seed), false
			m.Go("helper", sched.Collector, func() { done = helped })
			err := m.Run("poller", func() {
				for !done {
					m.Point("poll")
				}
			})
			if helped && err != nil || !helped && (!errors.Is(err, sched.ErrLivelock) || !strings.HasSuffix(err.Error(), "poller runs")) {
				t.Errorf("helped %v, seed %d: %v", helped, seed, err)
			}
		}
	}
}

func TestAWaitEndsAtItsLimitOrWhenNotified(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *sched.Machine) {
		s := m.NewSignal("news")
		var news atomic.Bool
		err := m.Run("reader", func() {
			if s.AwaitFor(2*time.Millisecond, news.Load) || m.Now() < 2*time.Millisecond {
				t.Errorf("the first wait ended at %v", m.Now())
			}
			m.Go("writer", sched.Collector, func() {
				news.Store(true)
				s.Notify()
			})
			if !s.AwaitFor(time.Hour, news.Load) || m.Now() > time.Hour {
				t.Errorf("the second wait ended at %v", m.Now())
			}
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestAGangSharesItemsAndAMutexExcludes(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *sched.Machine) {
		gang, lock, sum := m.NewGang("worker", 4), m.NewMutex("the sum"), 0
		err := m.Run("worker 0", func() {
			for n := range 30 {
				gang.Each(n, func(_, item int) {
					lock.Lock()
					defer lock.Unlock()
					old := sum
					m.Work(sched.Compute, 10_000)
					sum = old + item + 1
				})
			}
		})
		if err != nil || sum != 29*30*31/6 {
			t.Errorf("sum %d: %v", sum, err)
		}
	})
}

func TestAPanicUnwindsThreadsThatWaitSpinOrWork(t *testing.T) {
	onEachMachine(t, func(t *testing.T, m *sched.Machine) {
		lock, s := m.NewMutex("a lock"), m.NewSignal("all to start")
		var started, unwound atomic.Int32
		err := m.Run("culprit", func() {
			lock.Lock()
			for _, body := range []func(){lock.Lock, func() { s.Await(never) }, func() {
				for {
					m.Work(sched.Compute, 1000)
				}
			}} {
				m.Go("victim", sched.Collector, func() {
					defer unwound.Add(1)
					started.Add(1)
					s.Notify()
					body()
				})
			}
			s.Await(func() bool { return started.Load() == 3 })
			panic("oops")
		})
		if _, ok := errors.AsType[*sched.Panic](err); !ok || err.Error() != "culprit: oops" || unwound.Load() != 3 {
			t.Errorf("%d unwound: %v", unwound.Load(), err)
		}
	})
}

func TestThreadsShareVirtualCores(t *testing.T) {
	for cores, want := range map[int]time.Duration{1: 4 * time.Millisecond, 2: 2 * time.Millisecond, 4: time.Millisecond, sched.MaxCores: time.Millisecond} {
		m := simulated(cores, 1)
		gang := m.NewGang("worker", 4)
		err := m.Run("worker 0", func() {
			gang.Run(func(int) {
				for range 1000 {
					m.Work(sched.Compute, 1000)
				}
			})
		})
		if err != nil || (m.Now()-want).Abs() > want/50 || m.CPU(sched.Mutator) != time.Millisecond || m.CPU(sched.Collector) != 3*time.Millisecond {
			t.Errorf("%d cores: %v wall, %v and %v CPU: %v", cores, m.Now(), m.CPU(sched.Mutator), m.CPU(sched.Collector), err)
		}
	}
}

func TestTheSeedAloneFixesTheInterleaving(t *testing.T) {
	order := func(m *sched.Machine) (steps []string) {
		gang := m.NewGang("worker", 3)
		if err := m.Run("worker 0", func() {
			gang.Each(60, func(worker, _ int) {
				m.Work(sched.Compute, 1500)
				steps = append(steps, fmt.Sprint(worker, m.Now()))
			})
		}); err != nil {
			t.Fatal(err)
		}
		return steps
	}
	for _, machine := range []func(uint64) *sched.Machine{exploring, func(seed uint64) *sched.Machine { return simulated(2, seed) }} {
		if first := order(machine(1)); !slices.Equal(first, order(machine(1))) || slices.Equal(first, order(machine(2))) {
			t.Errorf("seed 1 gave %v", first)
		}
	}
}

func TestUnclockedTimeIsOnNoClock(t *testing.T) {
	const hidden = 50 * time.Millisecond
	m, start := sched.Real(), time.Now()
	err := m.Run("verifier", func() {
		m.AsCollector(func() {
			m.Unclocked(func() {
				for begun := time.Now(); time.Since(begun) < hidden; {
					continue
				}
			})
		})
	})
	cpu := m.CPU(sched.Collector) + m.CPU(sched.Mutator)
	if rest := time.Since(start) - hidden; err != nil || m.Now() > rest || cpu > rest+hidden/3 { // Windows counts CPU time in steps of 16 ms.
		t.Errorf("%v wall and %v CPU, of at most %v: %v", m.Now(), cpu, rest, err)
	}
}
