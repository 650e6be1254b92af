package refcount

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// The counters. They cover the epochs that have ended.
const (
	Increments      = "increments"
	Decrements      = "decrements"
	LoggedObjects   = "logged-objects"   // By the coalescing barrier.
	CountedObjects  = "counted-objects"  // New objects whose fields were counted.
	ReleasedObjects = "released-objects" // Freed one by one, for having no count.
	StuckObjects    = "stuck-objects"    // Increments that made a count stick.
	StuckOperations = "stuck-operations" // Increments and decrements that met a stuck count.
	Candidates      = "cycle-candidates" // That trial deletion started from.
	CycleEdges      = "cycle-edges"      // That its passes, or the backup trace's recount, followed.
	CycleObjects    = "cycle-objects"    // That it freed.
)

// tally is counters that have not been reported.
type tally struct {
	increments, decrements, logged, counted, released int64
	stuckObjects, stuckOperations                     int64
	candidates, cycleEdges, cycleObjects              int64
}

// note counts what an operation of n did to a count that was s.
func (t *tally) note(s, n, stuck state) {
	switch s.count() {
	case stuck:
		t.stuckOperations++
	case stuck - n:
		t.stuckObjects++
	}
}

func (t *tally) report(w *mutator.World) {
	for _, c := range []struct {
		name string
		n    int64
	}{
		{Increments, t.increments}, {Decrements, t.decrements},
		{LoggedObjects, t.logged}, {CountedObjects, t.counted}, {ReleasedObjects, t.released},
		{StuckObjects, t.stuckObjects}, {StuckOperations, t.stuckOperations},
		{Candidates, t.candidates}, {CycleEdges, t.cycleEdges}, {CycleObjects, t.cycleObjects},
	} {
		if c.n != 0 {
			w.Count(c.name, c.n)
		}
	}
	*t = tally{}
}

func (h *heap) report() {
	h.tally.report(h.world)
	for _, l := range h.all() {
		l.tally.report(h.world)
	}
}

// phase records f as a phase, whose work is the objects whose counts it changed or read.
func (h *heap) phase(name string, f func() (visits int64)) {
	h.world.Phase(name, func() mutator.Work {
		visits := f()
		h.world.Machine.Work(sched.MarkObject, int(visits))
		return mutator.Work{Objects: visits}
	})
}

// countInvariant leaves out the fields that coalescing has still to count.
const countInvariant = "a count covers the references to its object"

// audit is how many counted references the verifier has met to each object.
type audit struct {
	met     []state
	objects []region.Ref
}

func (a *audit) reset() {
	for len(a.objects) > 0 {
		a.met[pop(&a.objects)] = 0
	}
}

func (h *heap) covered(e mutator.Edge) bool {
	if !h.immediate && h.state(e.Holder)&unlogged == 0 {
		return true
	}
	a := &h.audit
	if a.met == nil {
		a.met = make([]state, h.world.Arena.End)
	}
	if a.met[e.Target]++; a.met[e.Target] == 1 {
		a.objects = append(a.objects, e.Target)
	}
	return h.state(e.Target).count() >= min(a.met[e.Target], h.stuck)
}
