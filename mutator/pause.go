package mutator

import (
	"github.com/gcrig/gcrig/region"
)

// stop is the state of the pause in progress.
type stop struct {
	active     bool
	collection Collection
	cycle      int // The id of the concurrent cycle that asked for the pause, or 0.
	pause      Pause
}

// Pause stops the world and runs f on m's thread. If another pause comes first it
// waits for that instead, and returns false: its reason for pausing may be gone.
func (m *Mutator) Pause(f func()) (ran bool) {
	w := m.world
	m.standAside()
	m.asCollector(func() { ran = w.pause(0, f) })
	m.owner.Lock()
	return ran
}

// MustPause stops the world and runs f, after any pauses that come first.
func (m *Mutator) MustPause(f func()) {
	for !m.Pause(f) {
		continue
	}
}

// pause is called by a running thread, and it is running again on return, before
// any other pause can begin.
func (w *World) pause(cycle int, f func()) bool {
	s, machine := &w.safepoint, w.Machine
	machine.Point("pause requested")
	if !s.request() {
		s.leave()
		s.enter()
		return false
	}
	start := machine.Now()
	w.armAll()
	s.leave()
	s.stopped.Await(s.allStopped)

	w.stop = stop{active: true, cycle: cycle, pause: Pause{Start: start, Safepoint: machine.Now() - start}}
	for _, m := range w.All() {
		m.retireBuffer()
	}
	f()
	pause := w.stop.pause
	w.stop.active = false
	if pause.Kind == "" {
		pause.Kind, pause.Cause, pause.GC = Safepoint, NoCollection, cycle
		pause.Before = w.Used()
		pause.After = pause.Before
	}
	pause.Duration = machine.Now() - start
	w.recorder.addPause(pause)

	s.resume()
	return true
}

// Stopped reports whether the caller, which may touch the heap, is in a pause.
func (w *World) Stopped() bool { return w.stop.active }

// PauseCount returns how many pauses have ended. Any goroutine may call it.
func (w *World) PauseCount() int64 { return w.safepoint.stops.Load() }

// Used returns the bytes in use in all spaces. The world must be stopped.
func (w *World) Used() (used region.Bytes) {
	for _, space := range w.collector.Spaces() {
		used += space.Used
	}
	return used
}

// Collection runs f, in a pause, as one collection, which f may amend. If a pause
// holds several, as when a young collection fails, it takes its name from the last.
func (w *World) Collection(kind Kind, cause Cause, f func(*Collection)) {
	c, pause := &w.stop.collection, &w.stop.pause
	*c = Collection{GC: w.stop.cycle, Kind: kind, Cause: cause, Start: w.Machine.Now(), Before: w.Used()}
	if c.GC == 0 || kind == Young || kind == Full {
		c.GC = w.recorder.nextID()
	}
	w.notice(string(kind))
	w.Check.BeforeCollection()
	f(c)
	w.Check.AfterCollection()
	c.After, c.Duration = w.Used(), w.Machine.Now()-c.Start
	w.recorder.Collections = append(w.recorder.Collections, *c)

	if pause.Kind == "" {
		pause.Before = c.Before
	}
	pause.GC, pause.Kind, pause.Cause, pause.Predicted, pause.After = c.GC, c.Kind, c.Cause, c.Predicted, c.After
}

// Phase runs f as a named step of the collection in progress, and returns its record.
func (w *World) Phase(name string, f func() Work) Phase {
	phase := Phase{GC: w.stop.collection.GC, Name: name, Start: w.Machine.Now()}
	phase.Work = f()
	phase.Duration = w.Machine.Now() - phase.Start
	w.recorder.addPhase(phase)
	return phase
}

// Stall runs f, which waits or works for the collector, and records the time as lost to m.
func (m *Mutator) Stall(cause Cause, f func()) {
	w := m.world
	start := w.Machine.Now()
	m.asCollector(f)
	w.recorder.addStall(Stall{m.id, cause, start, w.Machine.Now() - start})
}

func (m *Mutator) asCollector(f func()) {
	if m.collecting {
		f()
		return
	}
	m.collecting = true
	defer func() { m.collecting = false }()
	m.world.Machine.AsCollector(f)
}

func (w *World) notice(event string) {
	if w.Watch != nil {
		w.Watch(event)
	}
}
