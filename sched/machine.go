// Package sched gives mutators and collectors their threads, locks, waits and
// time. The same code runs on either of two machines:
//
//   - [Real]: each thread is a goroutine locked to an OS thread.
//   - [Simulated]: threads are coroutines on virtual cores, reported work is
//     charged to a virtual clock, and a seed picks the interleaving.
//
// Code that runs on a Machine must take every lock, wait and clock reading from
// it: a sync.Mutex held across a yield would hang the simulator.
package sched

import (
	"errors"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// Role says whose account a thread's processor time goes to.
type Role int

// The roles.
const (
	Mutator Role = iota
	Collector
	roles
)

// Machine runs threads, once.
type Machine struct {
	real *host      // Nil when simulated.
	sim  *simulator // Nil when real.

	attend  atomic.Bool // Work has something to do: the machine is simulated, or halted.
	outcome atomic.Pointer[error]
	onHalt  func()
	cpu     [roles]atomic.Int64
}

// Panic is the error of a run in which a thread panicked.
type Panic struct {
	Thread string
	Cause  error
	Stack  []byte
}

func (p *Panic) Error() string { return p.Thread + ": " + p.Cause.Error() }
func (p *Panic) Unwrap() error { return p.Cause }

// unwind is the panic that ends the threads of a halted machine.
type unwind struct{}

// Go starts a thread. One that is made before Run starts with it.
func (m *Machine) Go(name string, role Role, body func()) {
	run := func() {
		m.cpu[role].Add(-int64(m.threadCPU())) // An OS thread may have had an earlier life.
		defer m.finish(name, role)
		debug.SetPanicOnFault(true)
		body()
	}
	if m.sim != nil {
		m.sim.spawn(name, run)
	} else {
		m.real.spawn(run)
	}
}

func (m *Machine) finish(name string, role Role) {
	m.cpu[role].Add(int64(m.threadCPU()))
	switch cause := recover().(type) {
	case nil, unwind:
	case error:
		m.Halt(&Panic{name, cause, debug.Stack()})
	case string:
		m.Halt(&Panic{name, errors.New(cause), debug.Stack()})
	default:
		panic(cause)
	}
}

// Run starts the clock and runs main as a mutator thread. When main returns or
// the machine is halted, it unwinds all threads and returns the reason.
func (m *Machine) Run(name string, main func()) error {
	m.Go(name, Mutator, func() {
		main()
		m.Halt(nil)
	})
	if m.sim != nil {
		m.sim.run()
	} else {
		m.real.run()
	}
	return *m.outcome.Load()
}

// Halt ends the run with err, unless it has ended. Any goroutine may call it.
// Each thread unwinds at its next wait or report of work.
func (m *Machine) Halt(err error) {
	if !m.outcome.CompareAndSwap(nil, &err) {
		return
	}
	m.attend.Store(true)
	if m.onHalt != nil {
		m.onHalt()
	}
	if m.real != nil {
		close(m.real.halted)
	}
}

// Fail halts the machine with err and unwinds the calling thread.
func (m *Machine) Fail(err error) {
	m.Halt(err)
	panic(unwind{})
}

// OnHalt sets a function that makes busy threads come to a wait. Call it before Run.
func (m *Machine) OnHalt(f func()) { m.onHalt = f }

func (m *Machine) unwindIfHalted() {
	if m.outcome.Load() != nil {
		panic(unwind{})
	}
}

// Work reports n operations. On a simulated machine they take virtual time, and
// another thread may run. The real one pays a branch.
func (m *Machine) Work(op Op, n int) {
	if m.attend.Load() {
		m.work(op, n)
	}
}

func (m *Machine) work(op Op, n int) {
	m.unwindIfHalted()
	if n > 0 {
		m.sim.charge(op, n)
	}
}

// Point names a place where another thread's step could matter. An exploring
// machine may switch threads there, and a test may hold the thread there.
func (m *Machine) Point(name string) {
	if m.sim != nil {
		m.sim.point(name)
	}
}

// Simulated reports whether time is virtual.
func (m *Machine) Simulated() bool { return m.sim != nil }

// Exploring reports whether the machine is searching for races.
func (m *Machine) Exploring() bool { return m.sim != nil && m.sim.explorer != nil }

// Batch returns how many steps a loop takes between reports: usual, or one
// when exploring, so that threads interleave finely.
func (m *Machine) Batch(usual int) int {
	if m.Exploring() {
		return 1
	}
	return usual
}

// Cores returns the number of processors, real or virtual.
func (m *Machine) Cores() int {
	if m.sim != nil {
		return m.sim.Cores
	}
	return hostCores()
}

// Now returns the time since Run. After Run it returns the time of the halt.
func (m *Machine) Now() time.Duration {
	if m.sim != nil {
		return m.sim.now().duration()
	}
	return m.real.now()
}

// Unclocked runs f and leaves its time out of every clock. All other threads
// must be waiting, and f must report no work.
func (m *Machine) Unclocked(f func()) {
	if m.sim != nil {
		f()
		return
	}
	start, cpu := m.real.now(), threadCPU()
	defer func() {
		m.real.skipped.Add(int64(m.real.now() - start))
		m.cpu[Collector].Add(int64(cpu - threadCPU()))
	}()
	f()
}

// AsCollector runs f on a mutator's thread, on the collector's account.
func (m *Machine) AsCollector(f func()) {
	start := m.threadCPU()
	defer func() {
		spent := int64(m.threadCPU() - start)
		m.cpu[Collector].Add(spent)
		m.cpu[Mutator].Add(-spent)
	}()
	f()
}

// CPU returns the processor time of all threads in a role, once Run has returned.
func (m *Machine) CPU(role Role) time.Duration { return time.Duration(m.cpu[role].Load()) }

func (m *Machine) threadCPU() time.Duration {
	if m.sim != nil {
		return m.sim.current.cpu.duration()
	}
	return threadCPU()
}
