package stress

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// The invariants that the model checks.
const (
	loadsMatch       = "a load gives what was stored"
	referencesHold   = "a reference is cleared only when its referent is dead"
	phantomsLast     = "a phantom reference is cleared only when its referent has been finalized"
	queuedCleared    = "only a cleared reference joins a queue"
	finalizedOnce    = "an object is finalized once"
	finalizedDead    = "only a dead object is finalized"
	garbageReclaimed = "garbage is reclaimed"
)

// actor runs one mutator's operations, on the heap and on the model alike.
//
// Every object carries its identity: a node or box in a field, a blob in its first
// bytes, and an array in a blob that is its first element.
type actor struct {
	*trial
	m     *mutator.Mutator
	roots [registers]mutator.Root
	held  [registers]*object
}

const idBytes = 8

func (t *trial) newActor(m *mutator.Mutator) *actor {
	a := &actor{trial: t, m: m}
	for i := range a.roots {
		a.roots[i] = m.Push(mutator.Nil)
	}
	return a
}

func (a *actor) ref(register int) mutator.Ref { return a.roots[register].Get() }

func (a *actor) set(register int, r mutator.Ref, o *object) {
	a.roots[register].Set(r)
	if old := a.held[register]; old != nil {
		old.holders.Add(-1)
	}
	if a.held[register] = o; o != nil {
		o.holders.Add(1)
	}
}

func (a *actor) emptyRegisters() {
	for i := range registers {
		a.set(i, mutator.Nil, nil)
	}
}

// holding returns the first register from start on whose object suits, or -1.
func (a *actor) holding(start int, suits func(*object) bool) int {
	for i := range registers {
		if register := (start + i) % registers; a.held[register] != nil && suits(a.held[register]) {
			return register
		}
	}
	return -1
}

func hasSlots(o *object) bool { return len(o.slots) > 0 }

func is(k kind) func(*object) bool { return func(o *object) bool { return o.kind == k } }

func (a *actor) fail(invariant, detail string) {
	a.world.Machine.Fail(&verify.Failure{Invariant: invariant, Detail: detail})
}

func (a *actor) newNode() (mutator.Ref, *object) {
	r, o := a.m.New(a.node), a.model.add(node, fields)
	a.m.SetLong(r, a.node.Long(0), int64(o.id))
	return r, o
}

func (a *actor) newBlob(o *object, length int) mutator.Ref {
	r := a.m.NewBytes(length)
	bytes := a.m.Bytes(r)
	binary.LittleEndian.PutUint64(bytes, uint64(o.id))
	for i := idBytes; i < length; i += 61 {
		bytes[i] = byte(o.id + i)
	}
	return r
}

// tag gives the array r the identity o, and returns where r then is.
func (a *actor) tag(r mutator.Ref, o *object) mutator.Ref {
	a.m.Push(r)
	tag := a.newBlob(o, idBytes)
	r = a.m.Pop()
	a.m.StoreAt(r, 0, tag)
	return r
}

// identify returns the model's object for r. It reports false if r is none that the program made.
func (a *actor) identify(r mutator.Ref) (*object, bool) {
	m := a.m
	if r == mutator.Nil {
		return nil, true
	}
	if !a.world.Arena.Contains(r) || a.world.Arena.Header(r).Forwarded() {
		return nil, false
	}
	switch class := m.ClassOf(r); {
	case class == nil || class.Shape() != a.world.Arena.Shape(r):
	case class == a.node || class == a.box:
		o := a.model.find(m.Long(r, class.Long(0)))
		return o, o != nil && (o.kind == node) == (class == a.node)
	case class.Shape().IsArray() && class.Shape().HasRefs() && m.Len(r) > 0:
		o := a.blobOwner(m.LoadAt(r, 0))
		return o, o != nil && o.kind == array && m.Len(r) == len(o.slots)+1
	default:
		o := a.blobOwner(r)
		return o, o != nil && o.kind == blob && m.Len(r) == o.length
	}
	return nil, false
}

func (a *actor) blobOwner(r mutator.Ref) *object {
	arena := a.world.Arena
	if !arena.Contains(r) || !arena.Shape(r).IsArray() || arena.Shape(r).HasRefs() || arena.Shape(r).ElementBytes() != 1 ||
		a.m.Len(r) < idBytes || arena.Size(r) > region.Words(arena.End-r) {
		return nil
	}
	bytes := a.m.Bytes(r)
	o := a.model.find(int64(binary.LittleEndian.Uint64(bytes)))
	for i := idBytes; o != nil && i < len(bytes); i += 61 {
		if bytes[i] != byte(o.id+i) {
			return nil
		}
	}
	return o
}

// place is a slot of an object, or a global.
type place struct {
	holder *object
	index  int
}

func (p place) slot() *slot { return &p.holder.slots[p.index] }

func (p place) String() string {
	if p.holder.id == 0 {
		return fmt.Sprintf("global %d", p.index)
	}
	return fmt.Sprintf("%v[%d]", p.holder, p.index)
}

// place returns the ith slot, counting round, of what a register holds.
func (a *actor) place(register, i int) place {
	return place{a.held[register], i % len(a.held[register].slots)}
}

// load reads p, whose holder is r, and checks what it finds.
func (a *actor) load(r mutator.Ref, p place) (mutator.Ref, *object) {
	during := a.model.begin(nil)
	var value mutator.Ref
	switch {
	case p.holder == a.globals:
		value = a.handles[p.index].Get()
	case p.holder.kind == array:
		value = a.m.LoadAt(r, p.index+1)
	default:
		value = a.m.Load(r, mutator.Field(p.index))
	}
	a.model.end(during)
	return value, a.expect(value, a.model.possible(p.slot(), during), p)
}

func (a *actor) expect(r mutator.Ref, possible []*object, where fmt.Stringer) *object {
	o, known := a.identify(r)
	if !known {
		a.fail(loadsMatch, fmt.Sprintf("%v should hold %v, and holds %v, which is no object of the program's", where, possible, r))
	}
	if !slices.Contains(possible, o) {
		a.fail(loadsMatch, fmt.Sprintf("%v should hold %v, and holds %v", where, possible, o))
	}
	return o
}

// store writes p, whose holder is r.
func (a *actor) store(r mutator.Ref, p place, value mutator.Ref, o *object) {
	during := a.model.beginWrite(p.slot(), o)
	switch {
	case p.holder == a.globals:
		a.handles[p.index].Set(value)
	case p.holder.kind == array:
		a.m.StoreAt(r, p.index+1, value)
	default:
		a.m.Store(r, mutator.Field(p.index), value)
	}
	a.model.end(during)
}

// audit loads every slot that the registers and globals reach.
func (a *actor) audit() {
	seen := map[*object]bool{nil: true}
	var visit func(r mutator.Ref, o *object)
	visit = func(r mutator.Ref, o *object) {
		if seen[o] {
			return
		}
		seen[o] = true
		for i := range o.slots {
			visit(a.load(r, place{o, i}))
		}
	}
	visit(mutator.Nil, a.globals)
	for i, o := range a.held {
		visit(a.ref(i), a.expect(a.ref(i), []*object{o}, mutator.RootID{Mutator: a.m.ID(), Index: i}))
	}
}
