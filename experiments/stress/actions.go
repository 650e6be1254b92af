package stress

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gcrig/gcrig/mutator"
)

// action is a kind of operation. One that finds no object to work on does nothing.
type action struct {
	weight    int
	essential bool // Every program has it.
	run       func(*actor, op)
}

func actions() []*action {
	return []*action{
		{6, true, (*actor).allocateNode},
		{8, true, (*actor).allocateInto},
		{6, true, (*actor).storeField},
		{4, true, (*actor).loadField},
		{6, true, (*actor).takeField},
		{3, true, (*actor).churn},
		{6, false, (*actor).borrow},
		{2, false, (*actor).allocateArray},
		{2, false, (*actor).allocateLarge},
		{2, false, (*actor).allocateList},
		{2, false, (*actor).clearField},
		{3, false, (*actor).drop},
		{2, false, (*actor).compareAndSwap},
		{3, false, (*actor).copyArray},
		{2, false, (*actor).clone},
		{2, false, (*actor).publish},
		{2, false, (*actor).receive},
		{1, false, (*actor).collect},
		{4, false, (*actor).wait},
		{3, false, (*actor).weaken},
		{4, false, (*actor).dereference},
		{1, false, (*actor).finalize},
		{1, false, (*actor).loadClass},
		{1, false, (*actor).useClass},
		{1, false, (*actor).intern},
		{2, false, (*actor).lookUp},
	}
}

func (a *actor) allocateNode(o op) {
	r, fresh := a.newNode()
	a.set(o.a, r, fresh)
	a.say("allocates", fresh)
}

func (a *actor) allocateInto(o op) {
	if holder := a.holding(o.a, hasSlots); holder >= 0 {
		r, fresh := a.newNode()
		a.store(a.ref(holder), a.place(holder, o.i), r, fresh)
		a.say("allocates", fresh, words("into"), a.place(holder, o.i))
	}
}

func (a *actor) allocateArray(o op) {
	length := 1 + o.n%4
	if o.i%8 == 0 {
		length = 100 + o.n%300 // Long enough to be scanned in chunks, or to be humongous.
	}
	fresh := a.model.add(array, length)
	a.set(o.a, a.tag(a.m.NewRefs(length+1), fresh), fresh)
	a.say("allocates", fresh, sized(length, "elements"))
}

func (a *actor) allocateLarge(o op) {
	fresh := a.model.add(blob, 0)
	fresh.length = idBytes + o.n%(int(a.heap)>>(2+o.i%4))
	a.set(o.a, a.newBlob(fresh, fresh.length), fresh)
	a.say("allocates", fresh, sized(fresh.length, "bytes"))
}

// allocateList fills a good part of the heap with live objects, to reach the failure paths.
func (a *actor) allocateList(o op) {
	const blobs = 12
	length := idBytes + o.n%(int(a.heap)/blobs/2)
	for range blobs {
		payload := a.model.add(blob, 0)
		payload.length = length
		a.m.Push(a.newBlob(payload, length))
		r, cell := a.newNode()
		a.store(r, place{cell, 0}, a.m.Pop(), payload)
		a.store(r, place{cell, 1}, a.ref(o.a), a.held[o.a])
		a.set(o.a, r, cell)
	}
	a.say("builds a list, headed by", a.held[o.a], sized(blobs*length, "bytes"))
}

func (a *actor) storeField(o op) {
	if holder := a.holding(o.a, hasSlots); holder >= 0 {
		a.store(a.ref(holder), a.place(holder, o.i), a.ref(o.b), a.held[o.b])
		a.say("stores", a.held[o.b], words("in"), a.place(holder, o.i))
	}
}

func (a *actor) clearField(o op) {
	if holder := a.holding(o.a, hasSlots); holder >= 0 {
		a.store(a.ref(holder), a.place(holder, o.i), mutator.Nil, nil)
		a.say("stores nil in", a.place(holder, o.i))
	}
}

func (a *actor) loadField(o op) {
	if holder := a.holding(o.a, hasSlots); holder >= 0 {
		from := a.place(holder, o.i)
		r, found := a.load(a.ref(holder), from)
		a.say("loads", found, words("from"), from)
		if found != nil {
			a.set(o.b, r, found)
		}
	}
}

// takeField moves a reference from the heap to a register, which is how objects hide from a marker.
func (a *actor) takeField(o op) {
	holder := a.holding(o.a, hasSlots)
	if holder < 0 {
		return
	}
	from := a.place(holder, o.i)
	if r, found := a.load(a.ref(holder), from); found != nil {
		a.store(a.ref(holder), from, mutator.Nil, nil)
		a.say("loads", found, words("from"), from, words("and stores nil there"))
		a.set(o.b, r, found)
	}
}

// borrow takes a reference out of the heap as the collector changes phase, and
// puts it back some phases later, when a marker may have passed its place.
func (a *actor) borrow(o op) {
	holder := a.holding(o.a, hasSlots)
	if holder < 0 {
		return
	}
	at := a.place(holder, o.i)
	a.wait(o)
	r, found := a.load(a.ref(holder), at)
	if found == nil {
		return
	}
	a.m.Push(r)
	a.store(a.ref(holder), at, a.ref(holder), at.holder)
	a.say("loads", found, words("from"), at, words("and stores"), at.holder, words("there"))
	for range o.n % 4 {
		a.wait(o)
	}
	if o.b%2 == 0 { // Dirty the card once more, just before.
		a.store(a.ref(holder), at, a.ref(holder), at.holder)
		a.awaitNext(&a.points)
	}
	a.store(a.ref(holder), at, a.m.Pop(), found)
	a.say("stores", found, words("in"), at)
	if o.c == 0 {
		a.churn(o)
	}
}

func (a *actor) drop(o op) {
	if a.held[o.a] != nil {
		a.say("drops", a.held[o.a])
		a.set(o.a, mutator.Nil, nil)
	}
}

func (a *actor) compareAndSwap(o op) {
	holder := a.holding(o.a, hasSlots)
	if holder < 0 {
		return
	}
	to, r := a.place(holder, o.i), a.ref(holder)
	oldRef, old := a.ref(o.c), a.held[o.c]
	if o.n%4 != 0 {
		oldRef, old = a.load(r, to)
	}
	during, swapped := a.model.beginWrite(to.slot(), a.held[o.b]), false
	if to.holder.kind == array {
		swapped = a.m.CompareAndSwapAt(r, to.index+1, oldRef, a.ref(o.b))
	} else {
		swapped = a.m.CompareAndSwap(r, mutator.Field(to.index), oldRef, a.ref(o.b))
	}
	if !swapped {
		a.model.cancel(to.slot(), during)
	}
	a.model.end(during)
	possible := a.model.possible(to.slot(), during)
	if !slices.ContainsFunc(possible, func(value *object) bool { return (value == old) == swapped }) {
		a.fail(loadsMatch, fmt.Sprintf("%v holds %v, and a compare-and-swap that expected %v gave %v", to, possible, old, swapped))
	}
	if swapped {
		a.say("swaps", a.held[o.b], words("for"), old, words("in"), to)
	}
}

func (a *actor) copyArray(o op) {
	dst, src := a.holding(o.a, is(array)), a.holding(o.b, is(array))
	if dst < 0 {
		return
	}
	if src == dst && o.c%2 == 0 { // Copy from a new array of new nodes.
		src = (dst + 1) % registers
		fresh := a.model.add(array, fields)
		a.set(src, a.tag(a.m.NewRefs(fields+1), fresh), fresh)
		a.say("allocates", fresh)
		for i := range fields {
			a.allocateInto(op{a: src, i: i})
		}
	}
	to, from := a.place(dst, o.i), a.place(src, o.i/7)
	n := 1 + o.n%min(len(to.holder.slots)-to.index, len(from.holder.slots)-from.index, 8)
	during := a.model.beginCopy(to.holder.slots[to.index:][:n], from.holder.slots[from.index:][:n])
	a.m.Copy(a.roots[dst], to.index+1, a.roots[src], from.index+1, n)
	a.model.end(during)
	a.say("copies from", from, words("to"), to, sized(n, "elements"))
}

func (a *actor) clone(o op) {
	source := a.holding(o.a, func(o *object) bool { return hasSlots(o) && len(o.slots) < 200 })
	if source < 0 {
		return
	}
	original := a.held[source]
	fresh := a.model.add(original.kind, len(original.slots))
	during := a.model.beginCopy(fresh.slots, original.slots)
	r := a.m.Clone(a.ref(source))
	a.model.end(during)
	if fresh.kind == array {
		r = a.tag(r, fresh)
	} else {
		a.m.SetLong(r, a.node.Long(0), int64(fresh.id))
	}
	a.set(o.b, r, fresh)
	a.say("clones", original, words("as"), fresh)
}

func (a *actor) publish(o op) {
	to := place{a.globals, o.i % globals}
	a.store(mutator.Nil, to, a.ref(o.a), a.held[o.a])
	a.say("stores", a.held[o.a], words("in"), to)
}

// receive takes what another mutator has published, and half the time leaves nil behind.
func (a *actor) receive(o op) {
	from := place{a.globals, o.i % globals}
	if r, found := a.load(mutator.Nil, from); found != nil {
		a.set(o.a, r, found)
		a.say("loads", found, words("from"), from)
		if o.n%2 == 0 {
			a.store(mutator.Nil, from, mutator.Nil, nil)
			a.say("stores nil in", from)
		}
	}
}

// churn allocates garbage until there has been a pause, or half the heap has gone by.
func (a *actor) churn(op) {
	const piece = 400
	a.say("allocates garbage")
	for pauses, left := a.world.PauseCount(), int(a.heap)/2; left > 0 && a.world.PauseCount() == pauses; left -= piece {
		a.m.NewBytes(piece)
	}
}

func (a *actor) collect(op) {
	a.say("asks for a collection")
	a.m.Collect()
}

// wait lets the collector get to its next phase, so that what follows falls within a cycle.
func (a *actor) wait(op) { a.awaitNext(&a.events) }

func (a *actor) awaitNext(count *atomic.Int64) {
	seen := count.Load()
	a.m.Block(func() { a.happened.AwaitFor(2*time.Millisecond, func() bool { return count.Load() != seen }) })
}
