package sched

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// MaxCores is the most virtual cores that a machine can have.
const MaxCores = 256

// The ways in which a simulated run fails to end.
var (
	ErrDeadlock = errors.New("deadlock")
	ErrLivelock = errors.New("livelock")
)

// Simulation describes a simulated machine.
type Simulation struct {
	Cores int
	Seed  uint64
	Costs Costs
	// Explore, if set, schedules threads to provoke races, not to model time.
	Explore *Exploration
	// AtPoint, if set, is called on the thread that reaches a Point. It may wait.
	AtPoint func(name string)
}

const never Picoseconds = math.MaxInt64

// quantum is the most that a thread starts a step ahead of the others. A smaller
// one orders events more exactly, and switches coroutines more often.
const quantum Picoseconds = 4_000_000

type thread struct {
	name     string
	resume   func() (struct{}, bool)
	stop     func()
	suspend  func(struct{}) bool
	time     Picoseconds // When it next runs.
	cpu      Picoseconds
	waiting  *waitQueue  // Nil if it can run.
	since    Picoseconds // When it began to wait.
	priority int
}

type waitQueue struct {
	name     string
	threads  []*thread
	notified Picoseconds
}

// simulator runs one coroutine at a time: the one that is furthest behind, or
// the explorer's choice. More runnable threads than cores share them equally.
type simulator struct {
	Simulation
	machine  *Machine
	rng      *rand.Rand
	explorer *explorer
	threads  []*thread
	current  *thread
	runnable int
	until    Picoseconds // The end of the current thread's turn.
	counts   [Ops]int64
}

// Simulated returns a machine with virtual cores and a virtual clock.
func Simulated(config Simulation) *Machine {
	m := &Machine{}
	m.sim = &simulator{Simulation: config, machine: m, rng: rand.New(rand.NewPCG(config.Seed, 0)), current: &thread{}}
	if config.Explore != nil {
		m.sim.explorer = newExplorer(*config.Explore, m.sim.rng)
	}
	m.attend.Store(true)
	return m
}

// Counts returns how much work of each kind a simulated machine has been charged.
func (m *Machine) Counts() [Ops]int64 { return m.sim.counts }

func (s *simulator) now() Picoseconds {
	if s.current.waiting != nil {
		return s.current.since
	}
	return s.current.time
}

func (s *simulator) spawn(name string, body func()) {
	t := &thread{name: name, time: s.now(), priority: 1 + s.rng.IntN(1<<30)}
	t.resume, t.stop = iter.Pull(func(suspend func(struct{}) bool) {
		t.suspend = suspend
		body()
	})
	s.threads = append(s.threads, t)
	s.until = min(s.until, t.time) // The parent's turn was set without its child.
	s.runnable++
}

func (s *simulator) run() {
	for s.machine.outcome.Load() == nil {
		t := s.pick()
		if t == nil {
			s.machine.Halt(fmt.Errorf("%w: %s", ErrDeadlock, s.describe()))
			break
		}
		if t.waiting != nil { // Its time limit has come.
			t.waiting.threads = slices.DeleteFunc(t.waiting.threads, func(other *thread) bool { return other == t })
			t.waiting = nil
			s.runnable++
		}
		s.current = t
		if _, alive := t.resume(); !alive {
			s.threads = slices.DeleteFunc(s.threads, func(other *thread) bool { return other == t })
			s.runnable--
		}
	}
	end := s.now()
	for _, t := range s.threads {
		s.current = t
		t.stop()
	}
	s.current = &thread{time: end}
}

func (s *simulator) pick() *thread {
	if s.explorer != nil {
		return s.explorer.pick(s.threads, s.now())
	}
	var first *thread
	least, second := never, never
	for _, t := range s.threads {
		if t.time < least {
			first, least, second = t, t.time, least
		} else {
			second = min(second, t.time)
		}
	}
	s.until = min(second, never-quantum) + Picoseconds(s.rng.Int64N(int64(quantum)))
	return first
}

func (s *simulator) describe() string {
	var states []string
	for _, t := range s.threads {
		if t.waiting != nil {
			states = append(states, t.name+" waits for "+t.waiting.name)
		} else {
			states = append(states, t.name+" runs")
		}
	}
	return strings.Join(states, "; ")
}

func (s *simulator) switchThreads() {
	if !s.current.suspend(struct{}{}) {
		panic(unwind{})
	}
}

func (s *simulator) charge(op Op, n int) {
	t, cost := s.current, s.Costs[op]*Picoseconds(n)
	s.counts[op] += int64(n)
	t.cpu += cost
	if s.runnable > s.Cores {
		cost = cost * Picoseconds(s.runnable) / Picoseconds(s.Cores)
	}
	t.time += cost
	if s.explorer != nil {
		s.step("")
	} else if t.time > s.until {
		s.switchThreads()
	}
}

func (s *simulator) point(name string) {
	if s.AtPoint != nil {
		s.AtPoint(name)
	}
	if s.explorer != nil {
		s.step(name)
	}
}

func (s *simulator) step(point string) {
	if s.explorer.steps >= s.explorer.MaxSteps {
		s.machine.Fail(fmt.Errorf("%w: no end after %d steps: %s", ErrLivelock, s.explorer.steps, s.describe()))
	}
	if s.explorer.step(s.current, point) {
		s.switchThreads()
	}
}

func (s *simulator) await(q *waitQueue, limit time.Duration, ready func() bool) bool {
	s.machine.work(Synchronise, 1)
	t, deadline := s.current, never
	if limit < never.duration()/2 {
		deadline = t.time + Picoseconds(limit)*1000
	}
	for !ready() {
		if t.time >= deadline {
			return false
		}
		q.threads = append(q.threads, t)
		t.waiting, t.since, t.time = q, t.time, deadline
		s.runnable--
		s.switchThreads()
	}
	t.time = max(t.time, q.notified) // An effect cannot come before its cause.
	return true
}

func (s *simulator) notify(q *waitQueue) { s.release(q, s.Costs[Wake]) }

// release makes q's threads runnable. Those that have waited long enough to be asleep start late.
func (s *simulator) release(q *waitQueue, wake Picoseconds) {
	now := s.now()
	q.notified = max(q.notified, now)
	for _, t := range q.threads {
		t.waiting, t.time = nil, max(now, t.since)
		if (now - t.since).duration() > spinTime {
			t.time += wake
		}
		s.until = min(s.until, t.time)
		s.runnable++
	}
	if s.explorer != nil && len(q.threads) > 0 {
		s.explorer.woke = true
	}
	q.threads = q.threads[:0]
}
