package stress

import (
	"fmt"

	"github.com/gcrig/gcrig/mutator"
)

// weaken makes a soft, weak or phantom reference to an object, and puts it in a register, often the object's own.
func (a *actor) weaken(o op) {
	source := a.holding(o.a, func(*object) bool { return true })
	if source < 0 {
		return
	}
	strength, name := mutator.Weak, words("a weak reference to")
	switch o.i % 8 {
	case 0, 4:
		strength, name = mutator.Soft, words("a soft reference to")
	case 1:
		strength, name = mutator.Phantom, words("a phantom reference to")
	}
	a.m.Push(a.m.NewReference(strength, a.ref(source), a.queue))
	r, fresh := a.newBox(box, a.held[source])
	fresh.phantom = strength == mutator.Phantom
	a.say("makes", fresh, name, fresh.referent)
	if o.n%2 == 0 {
		o.b = source
		a.say("drops", fresh.referent)
	}
	a.set(o.b, r, fresh)
}

// newBox gives an identity to the object on top of the root stack, which leads to referent.
func (a *actor) newBox(k kind, referent *object) (mutator.Ref, *object) {
	r, fresh := a.m.New(a.box), a.model.add(k, 0)
	a.m.Store(r, 0, a.m.Pop())
	a.m.SetLong(r, a.box.Long(0), int64(fresh.id))
	fresh.referent = referent
	return r, fresh
}

// drain empties the reference queue.
func (a *actor) drain() {
	for r := a.m.Dequeue(a.queue); r != mutator.Nil; r = a.m.Dequeue(a.queue) {
		if !a.m.Cleared(r) {
			a.fail(queuedCleared, fmt.Sprintf("%v is in the queue, and still has its referent", r))
		}
	}
}

// neverDied reports whether o is in a register, with no finalizer to have brought it back.
func (a *actor) neverDied(o *object) bool { return o.holders.Load() > 0 && !a.resurrected.Load() }

func (a *actor) dereference(o op) {
	a.drain()
	holder := a.holding(o.a, is(box))
	if holder < 0 {
		return
	}
	from, reference := a.held[holder], a.m.Load(a.ref(holder), 0)
	if from.phantom {
		a.checkPhantom(reference, from)
		return
	}
	r := a.m.Referent(reference)
	found := a.expect(r, []*object{from.referent, nil}, from)
	a.say("reads", found, words("from"), from)
	if found != nil {
		a.set(o.b, r, found)
	} else if a.neverDied(from.referent) {
		a.fail(referencesHold, fmt.Sprintf("%v is cleared, and %v is in a register", from, from.referent))
	}
}

// checkPhantom makes no allowance for resurrection: nothing comes back once a phantom reference to it is cleared.
func (a *actor) checkPhantom(reference mutator.Ref, from *object) {
	if !a.m.Cleared(reference) {
		return
	}
	a.say("finds that", from, words("is cleared"))
	if from.referent.holders.Load() > 0 {
		a.fail(referencesHold, fmt.Sprintf("%v is cleared, and %v is in a register", from, from.referent))
	}
}

// finalize gives an object a finalizer, which checks it and may resurrect it.
func (a *actor) finalize(o op) {
	source := a.holding(o.a, is(node))
	if source < 0 || !a.held[source].finalizer.CompareAndSwap(false, true) {
		return
	}
	target := a.held[source]
	phantom := a.m.NewHandle(mutator.NativeRoot, a.m.NewReference(mutator.Phantom, a.ref(source), nil))
	a.say("gives a finalizer and a phantom reference to", target)
	a.unfinalized.Add(1)
	a.m.Finalize(a.ref(source), func(m *mutator.Mutator, r mutator.Ref) {
		f := &actor{trial: a.trial, m: m}
		f.say("finalizes", f.expect(r, []*object{target}, words("the finalizer's argument")))
		if target.finalized.Swap(true) {
			f.fail(finalizedOnce, fmt.Sprintf("%v is finalized again", target))
		}
		if f.neverDied(target) {
			f.fail(finalizedDead, fmt.Sprintf("%v is finalized, and is in a register", target))
		}
		if m.Cleared(phantom.Get()) {
			f.fail(phantomsLast, fmt.Sprintf("the one to %v is cleared before its finalizer runs", target))
		}
		m.Release(phantom)
		a.unfinalized.Add(-1)
		f.load(r, place{target, o.i % fields})
		if to := (place{a.globals, o.i % globals}); o.n%2 == 0 {
			a.resurrected.Store(true)
			f.store(mutator.Nil, to, r, target)
			f.say("stores", target, words("in"), to)
		}
	})
}
