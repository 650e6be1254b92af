package sched

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// spinTime is how long a real thread polls before it sleeps. Waking a sleeper
// takes about this long, so a longer spin would burn more than it can save.
const spinTime = 60 * time.Microsecond

// Forever is a wait with no time limit.
const Forever time.Duration = math.MaxInt64

// Signal lets threads wait for a condition on atomic variables. Whoever may have
// made the condition true calls Notify.
type Signal struct {
	// Polite makes a waiter offer its processor while it spins. That helps if it waits for
	// a thread that needs one, and loses a whole time slice if another program does.
	Polite bool

	machine  *Machine
	sleepers atomic.Int32
	cond     sync.Cond
	queue    waitQueue
}

// NewSignal returns a Signal. Its name appears in reports of deadlock.
func (m *Machine) NewSignal(name string) *Signal {
	s := &Signal{machine: m, queue: waitQueue{name: name}}
	if h := m.real; h != nil {
		s.cond.L = new(sync.Mutex)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.signals = append(h.signals, s)
	}
	return s
}

// Await returns once ready is true. ready must only read.
func (s *Signal) Await(ready func() bool) { s.AwaitFor(Forever, ready) }

// AwaitFor is Await with a time limit. It reports whether ready became true.
func (s *Signal) AwaitFor(limit time.Duration, ready func() bool) bool {
	m := s.machine
	if m.sim != nil {
		return m.sim.await(&s.queue, limit, ready)
	}
	for start := time.Now(); !ready(); {
		if m.unwindIfHalted(); s.Polite {
			relax()
		}
		if waited := time.Since(start); waited > min(spinTime, limit) {
			return s.sleep(limit-waited, ready)
		}
	}
	return true
}

// sleep counts itself before it tests ready, and a notifier makes ready true
// before it reads the count. In the other order a wake-up could be lost:
//
//	sleeper: ready is false                       count, sleep
//	notifier:                ready = true, count is 0
func (s *Signal) sleep(limit time.Duration, ready func() bool) bool {
	s.sleepers.Add(1)
	defer s.sleepers.Add(-1)
	var expired atomic.Bool
	if limit < Forever/2 {
		timer := time.AfterFunc(limit, func() {
			expired.Store(true)
			s.broadcast()
		})
		defer timer.Stop()
	}
	s.cond.L.Lock()
	defer s.cond.L.Unlock()
	for !ready() {
		s.machine.unwindIfHalted()
		if expired.Load() {
			return false
		}
		s.cond.Wait()
	}
	return true
}

// Notify makes all waiters test their conditions again.
func (s *Signal) Notify() {
	if sim := s.machine.sim; sim != nil {
		sim.notify(&s.queue)
	} else if s.sleepers.Load() > 0 {
		s.broadcast()
	}
}

func (s *Signal) broadcast() {
	s.cond.L.Lock()
	defer s.cond.L.Unlock()
	s.cond.Broadcast()
}
