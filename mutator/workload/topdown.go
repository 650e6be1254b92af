package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// TopDown fills in trees by stores, beside a long-lived tree and array.
var TopDown = Spec{
	Name:     "topdown",
	Summary:  "trees filled in by stores, beside a long-lived tree and array; size is a depth",
	Tiny:     Case{2, 6, 1, 16 * region.MiB},
	Small:    Case{2, 13, 8, 16 * region.MiB},
	Standard: Case{1, 20, 3, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		class := w.Define("Branch", mutator.Layout{Refs: 2, Longs: 1})
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) int64 {
			return (&branches{m, rng, class, class.Long(0)}).run(p)
		}}, p.CheckSize(0, maxDepth)
	},
}

type branches struct {
	*mutator.Mutator
	rng   *Rng
	class *mutator.Class
	value mutator.LongField
}

func (b *branches) run(p Params) int64 {
	kept := b.Push(b.New(b.class))
	b.grow(kept.Get(), p.Size)
	totals := b.Push(b.NewLongs(1 << p.Size))
	for range p.Ops {
		for depth := 4; depth <= p.Size; depth += 2 {
			for range 1 << (p.Size - depth + 1) {
				b.grow(b.Push(b.New(b.class)).Get(), depth)
				i := b.rng.Below(1 << p.Size)
				total := b.total(b.Pop(), depth)
				b.Longs(totals.Get())[i] += total
			}
		}
	}
	sum := b.total(kept.Get(), p.Size)
	kept.Set(mutator.Nil)
	for i := range 1 << p.Size {
		sum = Mix(sum, b.Longs(totals.Get())[i])
		b.Poll()
	}
	return sum
}

func (b *branches) grow(node mutator.Ref, depth int) {
	m := b.Mutator
	m.SetLong(node, b.value, b.rng.Next())
	if depth == 0 {
		return
	}
	held := m.Push(node)
	child := m.New(b.class)
	m.Store(held.Get(), left, child)
	child = m.New(b.class)
	m.Store(held.Get(), right, child)
	if depth == 1 { // As in buildTree, leaves get no call of their own.
		m.SetLong(m.Load(m.Pop(), left), b.value, b.rng.Next())
		m.SetLong(child, b.value, b.rng.Next())
		return
	}
	b.grow(m.Load(held.Get(), left), depth-1)
	b.grow(m.Load(m.Pop(), right), depth-1)
}

func (b *branches) total(node mutator.Ref, depth int) int64 {
	return foldTree(b.Mutator, node, depth, func(node mutator.Ref) int64 { return b.Long(node, b.value) }, b.totalSmall)
}

func (b *branches) totalSmall(node mutator.Ref) int64 {
	m := b.Mutator
	total := m.Long(node, b.value)
	for child := m.Load(node, left); child != mutator.Nil; child = m.Load(node, left) {
		if m.Load(child, left) == mutator.Nil {
			total += m.Long(child, b.value)
		} else {
			total += b.totalSmall(child)
		}
		node = m.Load(node, right)
		total += m.Long(node, b.value)
	}
	return total
}
