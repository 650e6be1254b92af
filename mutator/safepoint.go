package mutator

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/sched"
)

// safepoint counts the threads that may touch the heap: running mutators and
// concurrent collector threads. The world is stopped when none is left.
//
// Its state is one word, so a thread cannot slip in between a request and the
// count. A pause ends by counting the parked threads as running, so each gets
// to its next poll, however closely pauses follow each other.
type safepoint struct {
	state   atomic.Uint64
	stops   atomic.Int64 // How many have ended.
	changes atomic.Int64 // Counts the events that a handshake waits for.
	stopped *sched.Signal
	resumed *sched.Signal
	changed *sched.Signal
}

func newSafepoint(machine *sched.Machine) safepoint {
	stopped := machine.NewSignal("all threads to stop")
	stopped.Polite = true
	return safepoint{
		stopped: stopped,
		resumed: machine.NewSignal("the end of the pause"),
		changed: machine.NewSignal("a handshake"),
	}
}

// The parts of the state.
const (
	oneRunning = 1
	oneParked  = 1 << 20
	requested  = 1 << 40
	oneEpoch   = 1 << 41
)

func (s *safepoint) requested() bool { return s.state.Load()&requested != 0 }

func (s *safepoint) allStopped() bool { return s.state.Load()%oneParked == 0 }

// request reports whether the caller is the first to ask for the next pause.
func (s *safepoint) request() bool { return s.state.Or(requested)&requested == 0 }

// resume ends a pause, with the caller running.
func (s *safepoint) resume() {
	s.stops.Add(1)
	for {
		old := s.state.Load()
		if s.state.CompareAndSwap(old, old-old%oneEpoch+oneEpoch+old%requested/oneParked+oneRunning) {
			break
		}
	}
	s.resumed.Notify()
}

func (s *safepoint) enter() {
	for {
		old := s.state.Load()
		if old&requested == 0 && s.state.CompareAndSwap(old, old+oneRunning) {
			return
		}
		if old&requested != 0 && s.state.CompareAndSwap(old, old+oneParked) {
			s.resumed.Await(func() bool { return s.state.Load()/oneEpoch != old/oneEpoch })
			return
		}
	}
}

func (s *safepoint) leave() {
	if state := s.state.Add(^uint64(0)); state%oneParked == 0 && state&requested != 0 {
		s.stopped.Notify()
	}
}

func (s *safepoint) change() {
	s.changes.Add(1)
	s.changed.Notify()
}

// Poll stops here if the collector asks. Call it in every long loop that does not allocate.
func (m *Mutator) Poll() {
	if atomic.LoadUint32(&m.armed) != 0 {
		m.poll()
	}
}

func (m *Mutator) poll() {
	w := m.world
	m.disarm()                           // Before the tests, so that a later request arms it again.
	w.Machine.Work(sched.Synchronise, 0) // Unwinds a halted run.
	m.serveRequest()
	if w.safepoint.requested() {
		m.block()
		m.unblock()
	}
	if w.atPoll != nil {
		w.atPoll(m)
	}
}

func (m *Mutator) arm() {
	atomic.StoreUint32(&m.armed, 1)
	atomic.StoreUint32(&m.limit, 0)
}

func (m *Mutator) disarm() {
	if m.world.atPoll != nil {
		m.arm()
	} else {
		atomic.StoreUint32(&m.armed, 0)
	}
}

func (w *World) armAll() {
	for _, m := range w.All() {
		m.arm()
	}
}

// Block runs f, which must not touch the heap or a root, while collections go
// ahead without m. It is how a mutator waits or does I/O.
func (m *Mutator) Block(f func()) {
	m.block()
	f()
	m.unblock()
}

func (m *Mutator) block() {
	m.standAside()
	m.world.safepoint.leave()
}

func (m *Mutator) unblock() {
	m.world.safepoint.enter()
	m.owner.Lock()
}

// standAside lets a handshake act for m.
func (m *Mutator) standAside() {
	m.owner.Unlock()
	if m.request.Load() != nil {
		m.world.safepoint.change()
	}
}

func (m *Mutator) serveRequest() {
	if f := m.request.Load(); f != nil {
		(*f)(m)
		m.request.Store(nil)
		m.world.safepoint.change()
	}
}

// handshake has f called for each mutator: by itself at its next poll, or here if it is blocked.
func (w *World) handshake(f func(*Mutator)) {
	w.lock.Lock()
	all := w.All()
	w.lock.Unlock()
	for _, m := range all {
		m.request.Store(&f)
		m.arm()
	}
	for {
		seen, pending := w.safepoint.changes.Load(), false
		for _, m := range all {
			if m.request.Load() != nil && m.owner.TryLock() {
				m.serveRequest()
				m.owner.Unlock()
			}
			pending = pending || m.request.Load() != nil
		}
		if !pending {
			return
		}
		w.safepoint.changed.Await(func() bool { return w.safepoint.changes.Load() != seen })
	}
}
