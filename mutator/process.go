package mutator

import (
	"slices"
	"sync/atomic"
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

// Generational is a Tracer whose minor traces need not be shown references between old objects.
type Generational interface {
	// Minor reports whether this trace leaves alone every object that an earlier one called mature.
	Minor() bool
	// Mature reports whether minor traces will leave alone the object that now lies at obj.
	Mature(obj Ref) bool
}

// softPolicy is HotSpot's: a soft reference lasts in proportion to the free heap.
// Its clock ticks only at collections, so one that was read since the last is kept.
type softPolicy struct {
	perMiB, clock time.Duration
	suspended     atomic.Int32 // By each mutator that is about to run out of metaspace.
}

func (p *softPolicy) keeps(entry *reference, free region.Bytes) bool {
	return p.clock-entry.used <= time.Duration(free/region.MiB)*p.perMiB
}

// processing is one collection's passes over the entries that concern it.
type processing struct {
	*references
	Tracer
	world   *World
	entries []entryIndex
}

// ProcessReferences deals with soft, weak, final and phantom references, in that order, and then with
// interned strings and class loaders, as a phase of the collection. clearSoft is for the last try before OutOfMemory.
func (w *World) ProcessReferences(t Tracer, clearSoft bool) {
	r := &w.references
	minor, _ := t.(Generational)
	if minor == nil || len(r.inUse) == 0 || !minor.Minor() {
		minor, r.mature = nil, 0
	}
	kind := w.stop.collection.Kind
	unloading := kind != Young && kind != Mixed && kind != ConcurrentStart && kind != Epoch
	if p := (processing{r, t, w, r.inUse[r.mature:]}); len(p.entries) > 0 {
		w.Phase("references", func() Work {
			free := w.Arena.Capacity()
			if done := w.recorder.Collections; len(done) > 0 {
				free -= done[len(done)-1].After
			}
			clearSoft = clearSoft || r.softPolicy.suspended.Load() > 0
			p.retain(func(entry *reference) bool {
				if entry.obj == Nil {
					return entry.strength == loaded && !unloading
				}
				return !t.Collects(entry.obj) || entry.strength == Soft && !clearSoft && r.softPolicy.keeps(entry, free)
			})
			p.discover()
			if p.condemn(Soft, final) {
				p.resurrect()
			}
			p.condemn(Phantom, loaded)
			p.settle(minor)
			w.Machine.Work(sched.Remember, len(p.entries))
			return Work{Objects: int64(len(p.entries))}
		})
	}
	if w.metaspace != nil && unloading {
		w.metaspace.resize()
	}
	r.softPolicy.clock = w.Machine.Now()
}

// plainRounds is how deep references can lie behind each other before retain
// looks ahead. Each round costs a pass over those that are left.
const plainRounds = 8

// retain traces from the referents that count as strong, provided that their
// reference objects live, until that brings no more such objects to life.
func (p processing) retain(strong func(*reference) bool) {
	undecided := p.undecided[:0]
	for _, i := range p.entries {
		if entry := &p.table[i]; strong(entry) && p.Find(entry.referent) == Nil {
			undecided = append(undecided, i)
		}
	}
	p.undecided = undecided
	for round := 0; ; round++ {
		reached := func(entry *reference) bool { return entry.obj == Nil || p.Find(entry.obj) != Nil }
		if round == plainRounds {
			ahead := p.lookAhead(undecided)
			reached = func(entry *reference) bool { return ahead[entry.obj] }
		}
		before := len(undecided)
		undecided = slices.DeleteFunc(undecided, func(i entryIndex) bool {
			live := reached(&p.table[i])
			if live {
				p.Retain(p.table[i].referent)
			}
			return live
		})
		if len(undecided) == before {
			return
		}
		p.Finish()
	}
}

// lookAhead returns the objects that retaining will bring to life, however long
// the chains of references among them, and the live reference objects that lead there.
func (p processing) lookAhead(undecided []entryIndex) map[Ref]bool {
	mem, decode := p.world.Arena.Memory, region.Slot.Ref
	if decoder, coloured := p.world.collector.(Decoder); coloured {
		decode = decoder.Decode
	}
	seen, referents := map[Ref]bool{}, map[Ref]Ref{}
	var stack []Ref
	visit := func(obj Ref) {
		if obj != Nil && !seen[obj] && p.Find(obj) == Nil {
			seen[obj], stack = true, append(stack, obj)
		}
	}
	for _, i := range undecided {
		entry := &p.table[i]
		if referents[entry.obj] = entry.referent; p.Find(entry.obj) != Nil {
			seen[entry.obj] = true
			visit(entry.referent)
		}
	}
	for len(stack) > 0 {
		obj := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		visit(referents[obj])
		for slot, end := mem.Slots(obj, mem.Shape(obj)); slot < end; slot++ {
			visit(decode(mem.Slot(slot)))
		}
	}
	p.world.Machine.Work(sched.Remember, len(seen))
	return seen
}

// discover notes which reference objects the trace has not reached.
func (p processing) discover() {
	for _, i := range p.entries {
		entry := &p.table[i]
		entry.unreached = entry.obj != Nil && p.Find(entry.obj) == Nil
	}
}

// condemn picks out the entries of some strengths whose referents are dead, and reports whether any is to be finalized.
func (p processing) condemn(from, to Strength) (finalizing bool) {
	for _, i := range p.entries {
		if entry := &p.table[i]; from <= entry.strength && entry.strength <= to && !entry.unreached {
			entry.due = p.Find(entry.referent) == Nil
			finalizing = finalizing || entry.due && entry.strength == final
		}
	}
	return finalizing
}

// resurrect traces from the dead finalizable objects. All were picked out first, since they may
// reach each other. As in HotSpot, a reference that only they reach is strong for this collection.
func (p processing) resurrect() {
	for _, i := range p.entries {
		if entry := &p.table[i]; entry.strength == final && entry.due {
			p.Retain(entry.referent)
		}
	}
	p.Finish()
	p.retain(func(entry *reference) bool { return entry.unreached })
}

// settle updates the entries that stay, and retires the others. minor is nil unless the trace is one.
func (p processing) settle(minor Generational) {
	kept := p.inUse[:p.mature]
	for _, i := range p.entries {
		entry := &p.table[i]
		abandoned := false
		if entry.obj != Nil {
			entry.obj = p.Find(entry.obj)
			abandoned = entry.obj == Nil
		}
		if !abandoned {
			entry.referent = p.Find(entry.referent)
		}
		if abandoned || entry.due {
			p.retire(i)
			continue
		}
		kept = append(kept, i)
		if minor != nil && minor.Mature(entry.referent) && (entry.obj == Nil || minor.Mature(entry.obj)) {
			kept[len(kept)-1], kept[p.mature] = kept[p.mature], i
			p.mature++
		}
	}
	p.inUse = kept
	if p.finalizers != nil {
		p.finalizers.changed.Notify()
	}
}

func (p processing) retire(i entryIndex) {
	switch entry := &p.table[i]; {
	case entry.strength == final:
		entry.queue.add(queued{entry.referent, entry.finalize})
	case entry.strength == interned:
		p.forgetString(i)
	case entry.strength == loaded:
		p.world.metaspace.unload(entry.loader)
	case entry.obj != Nil && entry.queue != nil:
		entry.queue.add(queued{obj: entry.obj})
	}
	p.table[i] = reference{}
	p.free = append(p.free, i)
}
