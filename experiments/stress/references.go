package stress

import (
	"fmt"
	"slices"

	"github.com/gcrig/gcrig/mutator"
)

// weaken makes a soft or weak reference to an object, and puts it in a register, often the object's own.
func (a *actor) weaken(o op) {
	source := a.holding(o.a, func(*object) bool { return true })
	if source < 0 {
		return
	}
	strength, name := mutator.Weak, words("a weak reference to")
	if o.i%4 == 0 {
		strength, name = mutator.Soft, words("a soft reference to")
	}
	a.m.Push(a.m.NewReference(strength, a.ref(source), nil))
	r, fresh := a.newBox(box, a.held[source])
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

func (a *actor) dereference(o op) {
	holder := a.holding(o.a, is(box))
	if holder < 0 {
		return
	}
	from := a.held[holder]
	r := a.m.Referent(a.m.Load(a.ref(holder), 0))
	found := a.expect(r, []*object{from.referent, nil}, from)
	a.say("reads", found, words("from"), from)
	if found != nil {
		a.set(o.b, r, found)
	} else if slices.Contains(a.held[:], from.referent) && !a.resurrected.Load() {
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
	a.say("gives a finalizer to", target)
	a.m.Finalize(a.ref(source), func(m *mutator.Mutator, r mutator.Ref) {
		f := &actor{trial: a.trial, m: m}
		f.say("finalizes", f.expect(r, []*object{target}, words("the finalizer's argument")))
		if target.finalized {
			f.fail(finalizedOnce, fmt.Sprintf("%v is finalized again", target))
		}
		target.finalized = true
		f.load(r, place{target, o.i % fields})
		if to := (place{a.globals, o.i % globals}); o.n%2 == 0 {
			a.resurrected.Store(true)
			f.store(mutator.Nil, to, r, target)
			f.say("stores", target, words("in"), to)
		}
	})
}
