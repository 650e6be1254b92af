package workload

import (
	"fmt"
	"strconv"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Lifecycle churns all that the JVM does with objects beside allocating them. When a
// collector clears, finalizes or unloads is its own affair, so the checksum covers what
// the program holds, and the program fails if a collector does any of that too early.
var Lifecycle = Spec{
	Name:     "lifecycle",
	Summary:  "churns class loaders, interned strings, references and finalizers; size is how many of each it holds",
	Tiny:     Case{2, 4, 150, 16 * region.MiB},
	Small:    Case{2, 1000, 60_000, 16 * region.MiB},
	Standard: Case{1, 20_000, 4_000_000, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		metaspace, err := w.UseMetaspace()
		if err != nil {
			return Program{}, err
		}
		shared := lifecycle{
			size: p.Size, cell: defineCells(w),
			plugin:   metaspace.NewClassFile("Plugin", mutator.Layout{Longs: 1}, 1, 0),
			resource: w.Define("Resource", mutator.Layout{Refs: 1, Ints: 1, Longs: 1}),
		}
		return Program{
			Setup: func(m *mutator.Mutator) { shared.ledger = m.NewHandle(mutator.StaticRoot, m.New(shared.cell.Class)) },
			Body: func(m *mutator.Mutator, _ int, rng *Rng) int64 {
				l := shared
				l.Mutator, l.rng = m, rng
				return l.run(p.Ops)
			},
		}, p.CheckSize(1, maxCount)
	},
}

type lifecycle struct {
	*mutator.Mutator
	rng      *Rng
	size     int
	cell     cells
	plugin   mutator.ClassFile
	resource *mutator.Class
	ledger   *mutator.Handle // What all mutators lock.

	// Arrays of size elements.
	plugins, strings, cached, resources, weak, phantom mutator.Root
	released                                           *mutator.Queue
	enqueued                                           int64
}

// The states of a resource.
const (
	inUse int32 = iota
	dropped
	finalized
)

// finalizerLag is the operations between waits for the finalizer thread, whose backlog would otherwise fill the heap.
const finalizerLag = 1024

func (l *lifecycle) run(ops int64) (sum int64) {
	for _, array := range []*mutator.Root{&l.plugins, &l.strings, &l.cached, &l.resources, &l.weak, &l.phantom} {
		*array = l.Push(l.NewRefs(l.size))
	}
	l.released = l.NewQueue()
	for op := range ops {
		switch slot, kind := l.rng.Below(l.size), l.rng.Below(16); {
		case kind == 0:
			sum = Mix(sum, l.reload(slot))
		case kind == 1:
			sum = Mix(sum, l.account(op))
		case kind < 5:
			sum = Mix(sum, l.replaceResource(slot))
		case kind < 10:
			sum = Mix(sum, l.lookUp(slot))
		default:
			sum = Mix(sum, l.intern(slot))
		}
		if op%finalizerLag == 0 {
			l.AwaitFinalizers()
		}
	}
	for slot := range l.size {
		l.dropResource(slot)
		l.Poll()
	}
	l.World().Count("references-enqueued", l.enqueued)
	return sum
}

func expect(holds bool, invariant string) {
	if !holds {
		panic(fmt.Sprintf("invariant %q broken", invariant))
	}
}

// reload replaces a plug-in, of which only an instance is held, and reads the old one through its class.
func (l *lifecycle) reload(slot int) (old int64) {
	if instance := l.LoadAt(l.plugins.Get(), slot); instance != mutator.Nil {
		old = l.Long(instance, l.plugin.Long(0)) + digest(l.Mutator, l.Load(l.MirrorOf(instance), l.plugin.Static(0)))
	}
	frame := l.Enter()
	loader, mirror, file := l.Push(l.NewLoader()), l.Push(mutator.Nil), l.plugin
	for range 1 + l.rng.Below(4) {
		file.Metadata = region.Bytes(600 + l.rng.Below(3000))
		mirror.Set(l.DefineClass(loader.Get(), file))
		data := newBlob(l.Mutator, 16+l.rng.Below(112), l.rng.Next())
		l.Store(mirror.Get(), file.Static(0), data)
	}
	instance := l.NewInstance(mirror.Get())
	l.SetLong(instance, file.Long(0), l.rng.Next())
	l.StoreAt(l.plugins.Get(), slot, instance)
	l.Leave(frame)
	return old
}

// account allocates while it holds a monitor, and keeps the result in an object that does not escape.
func (l *lifecycle) account(op int64) int64 {
	defer l.Leave(l.Enter())
	entry := l.NewLocal(l.cell.Class)
	entry.SetLong(l.cell.value, op)
	l.Synchronised(l.ledger.Get(), func(ledger *mutator.Handle) {
		l.SetLong(ledger.Get(), l.cell.value, int64(l.ID()))
		entry.Field(next).Set(newBlob(l.Mutator, 64, op))
		entry.SetLong(l.cell.value, entry.Long(l.cell.value)+digest(l.Mutator, l.Constant("ledger")))
		expect(l.Long(ledger.Get(), l.cell.value) == int64(l.ID()), "a monitor has one owner")
	})
	return entry.Long(l.cell.value) + digest(l.Mutator, entry.Field(next).Get())
}

// dropResource returns the digest of what the slot held, or 0.
func (l *lifecycle) dropResource(slot int) int64 {
	resource := l.LoadAt(l.resources.Get(), slot)
	if resource == mutator.Nil {
		return 0
	}
	expect(l.Referent(l.LoadAt(l.weak.Get(), slot)) == resource && !l.Cleared(l.LoadAt(l.phantom.Get(), slot)),
		"a reference to a reachable object is not cleared")
	l.SetInt(resource, l.resource.Int(0), dropped)
	l.StoreAt(l.resources.Get(), slot, mutator.Nil)
	return l.Long(resource, l.resource.Long(0)) + digest(l.Mutator, l.Load(resource, next))
}

// replaceResource makes a finalizable object that a weak and a phantom reference watch.
func (l *lifecycle) replaceResource(slot int) int64 {
	old := l.dropResource(slot)
	if old%2 != 0 { // The slot keeps its phantom reference for a while, which may be enqueued.
		return old
	}
	for reference := l.Dequeue(l.released); reference != mutator.Nil; reference = l.Dequeue(l.released) {
		expect(l.Cleared(reference), "an enqueued reference is cleared")
		l.enqueued++
	}

	value := l.rng.Next()
	resource := l.Push(l.New(l.resource))
	l.SetLong(resource.Get(), l.resource.Long(0), value)
	data := newBlob(l.Mutator, 32+l.rng.Below(224), value)
	l.Store(resource.Get(), next, data)
	weak := l.NewReference(mutator.Weak, resource.Get(), nil)
	l.StoreAt(l.weak.Get(), slot, weak)
	phantom := l.NewReference(mutator.Phantom, resource.Get(), l.released)
	l.StoreAt(l.phantom.Get(), slot, phantom)
	l.Finalize(resource.Get(), finalizeResource)
	l.StoreAt(l.resources.Get(), slot, l.Pop())
	return old
}

func finalizeResource(m *mutator.Mutator, resource mutator.Ref) {
	class := m.ClassOf(resource)
	expect(m.Int(resource, class.Int(0)) == dropped, "an object is finalized once, after it is dropped")
	expect(m.Bytes(m.Load(resource, next))[0] == byte(m.Long(resource, class.Long(0))), "a finalizer finds its object whole")
	m.SetInt(resource, class.Int(0), finalized)
}

// lookUp reads a soft cache. A value that has been cleared is computed again, and comes out the same.
func (l *lifecycle) lookUp(slot int) int64 {
	if reference := l.LoadAt(l.cached.Get(), slot); reference != mutator.Nil && l.rng.Below(4) > 0 {
		if value := l.Referent(reference); value != mutator.Nil {
			return digest(l.Mutator, value)
		}
	}
	value := l.Push(newBlob(l.Mutator, 256+slot%512, int64(slot)))
	reference := l.NewReference(mutator.Soft, value.Get(), nil)
	l.StoreAt(l.cached.Get(), slot, reference)
	return digest(l.Mutator, l.Pop())
}

// intern holds one of four words for each slot. All mutators have the same words.
func (l *lifecycle) intern(slot int) int64 {
	var buffer [24]byte
	word := strconv.AppendInt(append(buffer[:0], "word "...), int64(4*slot+l.rng.Below(4)), 10)
	s := l.Intern(l.NewString(string(word)))
	held := l.LoadAt(l.strings.Get(), slot)
	l.StoreAt(l.strings.Get(), slot, s)
	if held == s {
		return -1
	}
	return digest(l.Mutator, s)
}
