package generation

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

const (
	// ObjectsInvariant takes the place of CardsInvariant under Config.RememberObjects.
	ObjectsInvariant = "the remembered set covers old-to-young references"
	// ScanRemembered is the phase that takes the place of scanning cards.
	ScanRemembered = "scan-remembered"
)

// ForgetRemembered is the fault of a remembered set of objects.
var ForgetRemembered = &mutator.Fault{Name: "forget-remembered", Effect: "a remembered object that still refers to a survivor is dropped from the set"}

// objectSet lists the old objects that may refer to young ones. It costs nothing
// for the size of old, but each listed object is scanned whole.
type objectSet struct {
	heap    *Heap
	set     *remset.ObjectSet
	own     *remset.ObjectBuffer
	scanned []region.Ref
}

func newObjectSet(h *Heap) *objectSet {
	set := remset.NewObjectSet(h.world.Arena.Memory)
	h.world.Check.Require(ObjectsInvariant, func(e mutator.Edge) bool { return !h.oldToYoung(e) || set.Has(e.Holder) })
	return &objectSet{heap: h, set: set, own: set.NewBuffer()}
}

func (o *objectSet) scan() {
	w, young := o.heap.world, o.heap.Young()
	w.Phase(ScanRemembered, func() mutator.Work {
		mem, slots := w.Arena.Memory, 0
		o.scanned = o.set.Drain()
		for _, obj := range o.scanned {
			a, end := mem.Slots(obj, mem.Shape(obj))
			for slots += int(end - a); a < end; a++ {
				if target := mem.Slot(a).Ref(); young.Contains(target) {
					mem.SetSlot(a, o.heap.evacuator.Retain(target).Slot())
				}
			}
		}
		w.Machine.Work(sched.FarVisit, len(o.scanned))
		w.Machine.Work(sched.TableWord, slots)
		return mutator.Work{Objects: int64(len(o.scanned)), Bytes: 4 * region.Bytes(slots)}
	})
}

func (o *objectSet) scavenged(promoted region.Span) {
	w := o.heap.world
	w.Phase("rebuild-remembered", func() mutator.Work {
		if w.Fault != ForgetRemembered {
			for _, obj := range o.scanned {
				o.consider(obj)
			}
		}
		w.Machine.Work(sched.Remember, len(o.scanned))
		o.suspect(promoted)
		return mutator.Work{Objects: int64(len(o.scanned)), Bytes: promoted.Bytes()}
	})
}

func (o *objectSet) suspect(s region.Span) {
	mem, objects := o.heap.world.Arena.Memory, 0
	for r := s.Start; r < s.End; r = mem.After(r, mem.Shape(r)) {
		o.consider(r)
		objects++
	}
	o.heap.world.Machine.Work(sched.WalkObject, objects)
}

// consider remembers obj if it refers to a young object.
func (o *objectSet) consider(obj region.Ref) {
	mem, young := o.heap.world.Arena.Memory, o.heap.Young()
	for a, end := mem.Slots(obj, mem.Shape(obj)); a < end; a++ {
		if young.Contains(mem.Slot(a).Ref()) {
			o.own.Add(obj)
			return
		}
	}
}

func (o *objectSet) forget()             { o.set.Drain() }
func (o *objectSet) bytes() region.Bytes { return o.set.Bytes() }

// objectBarrier keeps a young object from hiding behind an old one, which a young collection does not trace.
type objectBarrier struct {
	mutator.NoBarrier
	old, young region.Span
	buffer     *remset.ObjectBuffer
}

func (o *objectSet) newBarrier() mutator.Barrier {
	h := o.heap
	return &objectBarrier{mutator.NoBarrier{Memory: h.world.Arena.Memory}, h.Layout.Old, h.Young(), o.set.NewBuffer()}
}

func (b *objectBarrier) Store(holder region.Ref, slot region.Addr, value region.Ref) {
	b.SetSlot(slot, value.Slot())
	b.remember(holder, value)
}

func (b *objectBarrier) CompareAndSwap(holder region.Ref, slot region.Addr, old, value region.Ref) bool {
	swapped := b.SwapSlot(slot, old.Slot(), value.Slot())
	if swapped {
		b.remember(holder, value)
	}
	return swapped
}

func (b *objectBarrier) remember(holder, value region.Ref) {
	if b.young.Contains(value) && b.old.Contains(holder) {
		b.buffer.Add(holder)
	}
}
