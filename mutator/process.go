package mutator

import (
	"time"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

var softRefPolicy = option.Int("SoftRefLRUPolicyMSPerMB", 1000, 0, 100_000, "How long an unused soft reference lasts, for each free MiB")

// Tracer is a trace that has found all strongly reachable objects, and can go on.
type Tracer interface {
	// Collects reports whether the collection decides the fate of obj.
	Collects(obj Ref) bool
	// Find returns the present place of obj if it survives so far, or else Nil.
	Find(obj Ref) Ref
	// Retain makes obj survive, and returns its place.
	Retain(obj Ref) Ref
	// Finish traces from all that has been retained.
	Finish()
}

// softPolicy is HotSpot's: a soft reference lasts in proportion to the free heap.
// Its clock ticks only at collections, so one that was read since the last is kept.
type softPolicy struct {
	perMiB, clock time.Duration
}

func (p softPolicy) keeps(entry *reference, free region.Bytes) bool {
	return p.clock-entry.used <= time.Duration(free/region.MiB)*p.perMiB
}

// ProcessReferences deals with soft, weak, final and phantom references, in that
// order, as a phase of the collection. clearSoft is for the last try before OutOfMemory.
func (w *World) ProcessReferences(t Tracer, clearSoft bool) {
	r := &w.references
	if len(r.table) > len(r.free) {
		w.Phase("references", func() Work {
			free := w.Arena.Capacity()
			if done := w.recorder.Collections; len(done) > 0 {
				free -= done[len(done)-1].After
			}
			r.retain(t, func(entry *reference) bool {
				return !t.Collects(entry.obj) || entry.strength == Soft && !clearSoft && r.softPolicy.keeps(entry, free)
			})
			r.clear(t, Soft, Weak)
			r.resurrect(t)
			r.clear(t, Phantom, Phantom)
			w.Machine.Work(sched.Remember, len(r.table))
			return Work{Objects: r.settle(t)}
		})
	}
	r.softPolicy.clock = w.Machine.Now()
}

// retain traces from the referents of live reference objects that count as strong,
// until that brings no more such objects to life.
func (r *references) retain(t Tracer, strong func(*reference) bool) {
	for again := true; again; t.Finish() {
		again = false
		for i := range r.table {
			entry := &r.table[i]
			if entry.obj != Nil && entry.referent != Nil && t.Find(entry.referent) == Nil && t.Find(entry.obj) != Nil && strong(entry) {
				t.Retain(entry.referent)
				again = true
			}
		}
	}
}

func (r *references) clear(t Tracer, from, to Strength) {
	for i := range r.table {
		if entry := &r.table[i]; from <= entry.strength && entry.strength <= to && entry.referent != Nil && t.Find(entry.referent) == Nil {
			entry.referent, entry.due = Nil, true
		}
	}
}

// resurrect picks all dead finalizable objects before it traces from any, since they may reach each other.
func (r *references) resurrect(t Tracer) {
	for i := range r.table {
		if entry := &r.table[i]; entry.strength == final {
			entry.due = t.Find(entry.referent) == Nil
		}
	}
	for i := range r.table {
		if entry := &r.table[i]; entry.strength == final && entry.due {
			t.Retain(entry.referent)
		}
	}
	t.Finish()
}

// settle updates the entries that stay, drops the others and fills the queues. It returns how many it saw.
func (r *references) settle(t Tracer) (entries int64) {
	for i := range r.table {
		entry := &r.table[i]
		if entry.strength == unused {
			continue
		}
		entries++
		if entry.referent != Nil {
			entry.referent = t.Find(entry.referent)
		}
		item, dead := queued{entry.referent, entry.finalize}, entry.due
		if entry.strength != final {
			entry.obj = t.Find(entry.obj)
			item, dead = queued{obj: entry.obj}, entry.obj == Nil
		}
		if entry.due && entry.queue != nil && item.obj != Nil {
			entry.queue.add(item)
		}
		if entry.due = false; dead {
			*entry = reference{}
			r.free = append(r.free, int32(i))
		}
	}
	for _, q := range r.queues {
		q.changed.Notify()
	}
	return entries
}
