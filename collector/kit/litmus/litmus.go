// Package litmus runs a scripted scenario against a collector, under the verifier
// and on the simulated clock. The script stops other threads at named points, so a
// race happens by construction, every time:
//
//	err := litmus.Setup{Collector: g1.Spec}.Run(func(s *litmus.Scene) {
//		marking := s.Hold("concurrent-mark begins")
//		cycle := s.StartCycle()
//		marking.Await()
//		// Hide an object from the marker.
//		marking.Release()
//		s.Join(cycle)
//	})
//
// The points are those of Machine.Point and Background.Yield. Each concurrent phase
// has three: "NAME begins", "NAME" between its steps, and "NAME ends". Pauses go
// ahead while a thread is held at a Yield, but not at a bare Point.
package litmus

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const (
	// patience is how long, in virtual time, a script waits for a thread to reach a point.
	patience = time.Second
	// maxSteps ends a scenario that waits for ever beside a thread with a timer.
	maxSteps = 5_000_000
	// rankings is how many seeds Prove tries.
	rankings = 4
)

// Setup describes the heap of a scenario.
type Setup struct {
	Collector collector.Spec
	Heap      region.Bytes // 1 MiB if zero.
	Options   map[string]string
	Fault     *mutator.Fault
	Seed      uint64 // Ranks the threads: of those that can run, the first does.
}

// Scene is the mutator that runs a script.
type Scene struct {
	*mutator.Mutator
	// Node is a class with two references and a long.
	Node *mutator.Class

	changed *sched.Signal
	stops   map[string]func()
}

// Run returns what ended the script early, such as a *verify.Failure, or nil.
func (c Setup) Run(script func(*Scene)) (err error) {
	options, err := option.NewSet(c.Collector.Accepted(), c.Options)
	if err != nil {
		return err
	}
	arena, err := region.NewArena(cmp.Or(c.Heap, region.MiB))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, arena.Close()) }()

	s := &Scene{stops: map[string]func(){}}
	machine := sched.Simulated(sched.Simulation{
		Cores: 2, Seed: c.Seed, Costs: sched.DefaultCosts(), AtPoint: s.reach, Explore: &sched.Exploration{Depth: 1, MaxSteps: maxSteps},
	})
	w := mutator.NewWorld(mutator.Config{Machine: machine, Arena: arena, Options: options, Mutators: 1, Fault: c.Fault, Log: zap.NewNop()})
	s.Node, s.changed = w.Define("Node", mutator.Layout{Refs: 2, Longs: 1}), machine.NewSignal("the script")
	verify.Install(w)
	heap, err := c.Collector.New(w)
	if err != nil {
		return err
	}
	return w.Run(heap, func(m *mutator.Mutator) {
		s.Mutator = m
		script(s)
	})
}

// Prove runs a script under a few rankings of the threads. It must pass with no fault.
// With c.Fault, if there is one, it must fail with an error that contains broken.
func (c Setup) Prove(script func(*Scene), broken string) error {
	sound := c
	sound.Fault = nil
	for seed := range uint64(rankings) {
		c.Seed, sound.Seed = seed, seed
		if err := sound.Run(script); err != nil {
			return fmt.Errorf("seed %d, with no fault: %w", seed, err)
		}
		if c.Fault == nil {
			continue
		}
		switch err := c.Run(script); {
		case err == nil:
			return fmt.Errorf("seed %d passes with %s", seed, c.Fault.Name)
		case !strings.Contains(err.Error(), broken):
			return fmt.Errorf("seed %d, with %s: want %q, got %w", seed, c.Fault.Name, broken, err)
		}
	}
	return nil
}

func (s *Scene) reach(point string) {
	if stop := s.stops[point]; stop != nil {
		stop()
	}
}

// Expect ends the script with an error unless ok is true.
func (s *Scene) Expect(ok bool, what string) {
	if !ok {
		s.World().Machine.Fail(fmt.Errorf("the script expected %s", what))
	}
}

// Hold is a trap at a point.
type Hold struct {
	scene             *Scene
	point             string
	reached, released bool
}

// Hold makes the next thread that reaches a point wait there.
func (s *Scene) Hold(point string) *Hold {
	h := &Hold{scene: s, point: point}
	s.stops[point] = func() {
		delete(s.stops, point)
		h.reached = true
		s.changed.Notify()
		s.changed.Await(func() bool { return h.released })
	}
	return h
}

// Reached lets the other threads run, and reports whether one comes to the point.
func (h *Hold) Reached() bool {
	h.scene.Block(func() { h.scene.changed.AwaitFor(patience, func() bool { return h.reached }) })
	return h.reached
}

// Await returns once a thread is held. If none comes, the script fails.
func (h *Hold) Await() { h.scene.Expect(h.Reached(), fmt.Sprintf("a thread to reach %q", h.point)) }

// Release lets the held thread go on.
func (h *Hold) Release() {
	h.released = true
	h.scene.changed.Notify()
}

// Advance releases the held thread, and holds it again at a later point.
func (h *Hold) Advance(point string) *Hold {
	next := h.scene.Hold(point)
	h.Release()
	next.Await()
	return next
}

// Linger makes every thread that reaches a point wait there until the others have come to a stop.
func (s *Scene) Linger(point string) { s.stops[point] = s.Settle }

// Settle waits until no other thread can run. It is not a safepoint, so a pause that is asked for waits too.
func (s *Scene) Settle() { s.changed.AwaitFor(10*time.Millisecond, func() bool { return false }) }

// StartCycle has another mutator ask for a collection. It ends when the collection does.
func (s *Scene) StartCycle() mutator.Thread { return s.Spawn((*mutator.Mutator).Collect) }

// Churn allocates garbage until there has been a pause.
func (s *Scene) Churn() {
	for pauses := s.World().PauseCount(); s.World().PauseCount() == pauses; {
		s.NewBytes(400)
	}
}
