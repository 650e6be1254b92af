package mutator

import (
	"time"

	"github.com/gcrig/gcrig/sched"
)

// Background is a collector thread that works while mutators run. It touches the
// heap in short steps, and stops for pauses between them.
type Background struct {
	world     *World
	cycle     int
	abandoned bool
}

// NewBackground starts a thread that runs body.
func (w *World) NewBackground(name string, body func(*Background)) *Background {
	b := &Background{world: w}
	w.Machine.Go(name, sched.Collector, func() {
		w.safepoint.enter()
		body(b)
		w.safepoint.leave()
	})
	return b
}

// Await waits, for at most limit, until ready is true. Pauses go ahead meanwhile.
func (b *Background) Await(s *sched.Signal, limit time.Duration, ready func() bool) bool {
	b.world.safepoint.leave()
	ok := s.AwaitFor(limit, ready)
	b.world.safepoint.enter()
	return ok
}

// Interrupted reports whether a pause is waiting for the step in progress. Any thread may call it.
func (b *Background) Interrupted() bool { return b.world.safepoint.requested() }

// Yield stops for a pause if one is waiting, and reports whether the cycle goes on.
// A test can hold the thread here, by the name of the point.
func (b *Background) Yield(point string) bool {
	if w := b.world; b.Interrupted() || w.Machine.Simulated() {
		w.safepoint.leave()
		w.Machine.Point(point)
		w.safepoint.enter()
	}
	return !b.abandoned
}

// BeginCycle starts a cycle. Its phases and pauses share a gc_id.
func (b *Background) BeginCycle() { b.cycle, b.abandoned = b.world.recorder.nextID(), false }

// Abandon makes the rest of the cycle do nothing. The world must be stopped.
func (b *Background) Abandon() { b.abandoned = true }

// Phase records a concurrent phase. It calls step, which adds up its work, until
// that returns true. It returns false if the cycle was abandoned.
func (b *Background) Phase(name string, step func(*Work) (done bool)) bool {
	w := b.world
	if !b.Yield(name + " begins") {
		return false
	}
	w.notice(name)
	phase := Phase{GC: b.cycle, Name: name, Concurrent: true, Start: w.Machine.Now()}
	allocated := w.Allocated()
	for !step(&phase.Work) && b.Yield(name) {
		continue
	}
	phase.Duration, phase.Allocated = w.Machine.Now()-phase.Start, w.Allocated()-allocated
	w.recorder.addPhase(phase)
	return b.Yield(name + " ends")
}

// Pause stops the world and runs f, unless the cycle is abandoned first. It
// reports whether the cycle goes on.
func (b *Background) Pause(f func()) bool {
	for !b.abandoned && !b.world.pause(b.cycle, f) {
		continue
	}
	return !b.abandoned
}

// Handshake has f called once for each mutator, while that one is at a safepoint,
// and stops no other. No pause can begin until it returns. One thread may use it.
func (b *Background) Handshake(f func(*Mutator)) { b.world.handshake(f) }
