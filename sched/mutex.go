package sched

import "sync/atomic"

// busySpins is how often Lock retries before it starts to offer its processor to the holder.
const busySpins = 200

// Mutex is a lock for short sections. Its holder must not stop at a safepoint.
type Mutex struct {
	machine *Machine
	held    atomic.Bool
	queue   waitQueue
}

// NewMutex returns a Mutex. Its name appears in reports of deadlock.
func (m *Machine) NewMutex(name string) *Mutex {
	return &Mutex{machine: m, queue: waitQueue{name: name}}
}

// Lock takes the lock.
func (l *Mutex) Lock() {
	if sim := l.machine.sim; sim != nil {
		sim.await(&l.queue, Forever, l.TryLock)
		return
	}
	for spins := 0; !l.TryLock(); spins++ {
		if spins > busySpins {
			l.machine.unwindIfHalted()
			relax()
		}
	}
}

// TryLock takes the lock if it is free.
func (l *Mutex) TryLock() bool { return !l.held.Load() && l.held.CompareAndSwap(false, true) }

// Unlock frees the lock.
func (l *Mutex) Unlock() {
	l.held.Store(false)
	if sim := l.machine.sim; sim != nil {
		sim.release(&l.queue, 0)
	}
}
