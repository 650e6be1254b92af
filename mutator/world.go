package mutator

import (
	"math"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

var disableExplicitGC = option.Bool("DisableExplicitGC", false, "Ignore the program's requests for a collection")

// WorldOptions returns the options that every collector has.
func WorldOptions() option.List {
	return append(metaspaceOptions(), disableExplicitGC.Info, softRefPolicy.Info)
}

// Config is what a World is made from.
type Config struct {
	Machine  *sched.Machine
	Arena    *region.Arena
	Options  *option.Set
	Mutators int    // How many will allocate, for sizing.
	Fault    *Fault // The bug to put back, if any.
	// Log says why each decision was taken. It is written in pauses, so it must do no I/O.
	Log *zap.Logger
}

// World is one heap and the threads that use it. A process can hold several.
type World struct {
	Config
	// Check may be replaced before the collector is made.
	Check Checker
	// Watch, if set before Run, is told as each collection or concurrent phase begins.
	Watch func(event string)
	// ClassLog holds the lines of -verbose:class. Read it after Run, or in a pause.
	ClassLog []string

	collector       Collector
	buffers         bufferPolicy
	disableExplicit bool
	atPoll          func(*Mutator)
	classes         atomic.Pointer[[]*Class]
	mutators        atomic.Pointer[[]*Mutator]
	lock            *sched.Mutex // Guards handles, and additions to mutators.
	handles         []*Handle
	exits           *sched.Signal
	references      references
	metaspace       *Metaspace // Nil unless the program loads classes.
	monitors        monitors
	safepoint       safepoint
	stop            stop
	recorder        recorder
}

// NewWorld returns a world with no collector yet.
func NewWorld(config Config) *World {
	machine := config.Machine
	w := &World{
		Config: config, Check: noChecker{},
		disableExplicit: disableExplicitGC.In(config.Options),
		lock:            machine.NewMutex("the world's lock"),
		exits:           machine.NewSignal("a mutator's end"),
		safepoint:       newSafepoint(machine),
		recorder:        newRecorder(machine),
	}
	w.classes.Store(new(arrayClasses()))
	w.mutators.Store(new([]*Mutator))
	w.references.init(w)
	w.monitors.init(machine)
	machine.OnHalt(func() {
		w.safepoint.request()
		w.armAll()
	})
	return w
}

// Collector returns the world's collector.
func (w *World) Collector() Collector { return w.collector }

// All returns every mutator, those that have ended too.
func (w *World) All() []*Mutator { return *w.mutators.Load() }

// Run runs main as the first mutator, under c, and ends all threads when it returns.
func (w *World) Run(c Collector, main func(*Mutator)) error {
	w.collector = c
	err := w.Machine.Run("mutator 0", func() {
		m := w.newMutator()
		m.unblock()
		main(m)
		w.recorder.Wall = w.Machine.Now()
		m.block()
	})
	if err != nil {
		w.recorder.Wall = w.Machine.Now()
	}
	for _, m := range w.All() {
		m.account()
	}
	return err
}

func (w *World) newMutator() *Mutator {
	m := &Mutator{mem: w.Arena.Memory, world: w, owner: w.Machine.NewMutex("a handshake")}
	m.trapped = w.Machine.Simulated() || w.atPoll != nil
	m.buffer.size, m.buffer.share = w.buffers.first, 1/float64(w.Mutators)
	m.setColour(0, math.MaxUint32)
	m.disarm()

	w.lock.Lock()
	defer w.lock.Unlock()
	all := w.All()
	m.id = len(all)
	m.barrier = w.collector.Attach(m)
	if m.trapped {
		m.barrier = newTrap(m)
	}
	w.mutators.Store(new(append(all[:m.id:m.id], m)))
	return m
}

// Thread is a mutator that has been started.
type Thread struct{ m *Mutator }

// Spawn runs body as a new mutator. Hand objects to it through a Handle.
func (m *Mutator) Spawn(body func(*Mutator)) Thread {
	w := m.world
	child := w.newMutator()
	w.Machine.Go(child.String(), sched.Mutator, func() {
		child.unblock()
		body(child)
		child.DropRoots()
		child.retireBuffer()
		child.block()
		child.finished.Store(true)
		w.exits.Notify()
	})
	return Thread{child}
}

// Join waits for t to end. It is a safepoint.
func (m *Mutator) Join(t Thread) { m.Block(func() { m.world.exits.Await(t.m.finished.Load) }) }
