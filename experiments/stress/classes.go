package stress

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

const internedOnce = "a live string stays in the table of interned strings"

// classes is what a trial needs to load classes and intern strings.
type classes struct {
	metaspace *mutator.Metaspace
	file      mutator.ClassFile
	// words holds some strings that have been interned. A mutator takes one out while it looks it up.
	words [2]atomic.Pointer[object]
}

// metaspaceOptions makes a few classes reach the threshold, and a few more the limit.
func metaspaceOptions() map[string]string {
	return map[string]string{"MetaspaceSize": "128k", "MaxMetaspaceSize": "256k", "MinMetaspaceExpansion": "64k"}
}

func (t *trial) useMetaspace() error {
	metaspace, err := t.world.UseMetaspace()
	if err == nil {
		t.metaspace, t.file = metaspace, metaspace.NewClassFile("Plugin", mutator.Layout{}, 1, 0)
		t.leaks = t.leaks || !mutator.ClassUnloading.In(t.world.Options)
	}
	return err
}

func (a *actor) defineClass(loader mutator.Ref, o op) mutator.Ref {
	file := a.file
	file.Metadata = 1 + region.Bytes(o.n)>>(o.i%3)
	return a.m.DefineClass(loader, file)
}

// loadClass puts an object in a static field of a new loader's class, and keeps only an instance of that.
func (a *actor) loadClass(o op) {
	mirror := a.defineClass(a.m.NewLoader(), o)
	a.m.Store(mirror, a.file.Static(0), a.ref(o.a))
	a.m.Push(a.m.NewInstance(mirror))
	r, fresh := a.newBox(plugin, a.held[o.a])
	a.say("loads a class whose static field holds", fresh.referent, words("and keeps its instance in"), fresh)
	a.set(o.a, r, fresh)
}

// useClass goes from an instance to its class's static field, and has the loader define another class.
func (a *actor) useClass(o op) {
	holder := a.holding(o.a, is(plugin))
	if holder < 0 {
		return
	}
	from, mirror := a.held[holder], a.m.MirrorOf(a.m.Load(a.ref(holder), 0))
	r := a.m.Load(mirror, a.file.Static(0))
	a.set(o.b, r, a.expect(r, []*object{from.referent}, from))
	a.say("reads", from.referent, words("from the class of"), from, words("and defines another with its loader"))
	a.defineClass(a.m.LoaderOf(mirror), o)
}

// intern makes a string, and half the time leaves it to the table alone.
func (a *actor) intern(o op) {
	word := a.model.add(blob, 0)
	word.length = idBytes
	r := a.m.Intern(a.newBlob(word, word.length))
	a.say("interns", a.expect(r, []*object{word}, words("the string table")))
	a.words[o.i%len(a.words)].Store(word)
	if o.n%2 == 0 {
		a.set(o.a, r, word)
	}
}

// lookUp interns a copy of a string. If the first has died, the program forgets both.
func (a *actor) lookUp(o op) {
	place := &a.words[o.i%len(a.words)]
	word := place.Swap(nil)
	if word == nil {
		return
	}
	twin := a.newBlob(word, word.length)
	if r := a.m.Intern(twin); r != twin {
		a.resurrected.Store(true) // The table outlasts weak references if only a finalizable object reaches the string.
		a.set(o.a, r, a.expect(r, []*object{word}, words("the string table")))
		a.say("finds", word, words("in the string table"))
		place.Store(word)
	} else if slices.Contains(a.held[:], word) {
		a.fail(internedOnce, fmt.Sprintf("%v is not in the table, and is in a register", word))
	}
}
