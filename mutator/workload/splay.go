package workload

import (
	"math"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Splay keeps a splay tree; each request inserts one node and removes a random one.
var Splay = Spec{
	Name:     "splay",
	Summary:  "a splay tree in which each request inserts a node and removes one; size is its nodes",
	Tiny:     Case{2, 10, 60, 16 * region.MiB},
	Small:    Case{2, 5000, 100_000, 16 * region.MiB},
	Standard: Case{1, 200_000, 800_000, 192 * region.MiB},
	Options:  option.List{ArrivalRate.Info},
	New: func(w *mutator.World, p Params) (Program, error) {
		node, tree := w.Define("Splay", mutator.Layout{Refs: 3, Longs: 1}), defineTree(w)
		rate := RatePerMutator(w)
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) int64 {
			return (&splayTree{m, node, tree, node.Long(0), m.Push(mutator.Nil)}).run(p, rate, rng)
		}}, p.CheckSize(0, maxCount)
	},
}

const payload mutator.Field = 2

type splayTree struct {
	*mutator.Mutator
	node, tree *mutator.Class
	key        mutator.LongField
	root       mutator.Root
}

func (t *splayTree) run(p Params, rate float64, rng *Rng) (sum int64) {
	m := t.Mutator
	randomKey := func() int64 { return int64(uint64(rng.Next()) >> 1) }
	for range p.Size {
		t.insert(randomKey())
	}
	m.BeginRequests(rate)
	for range p.Ops {
		m.AwaitRequest()
		t.insert(randomKey())
		root := t.splay(t.root.Get(), randomKey())
		sum = Mix(sum, m.Long(root, t.key)+countSmallTree(m, m.Load(root, payload)))
		rest := m.Load(root, right)
		if lesser := m.Load(root, left); lesser != mutator.Nil {
			root = t.splay(lesser, math.MaxInt64)
			m.Store(root, right, rest)
			rest = root
		}
		t.root.Set(rest)
		m.Served()
	}
	return sum
}

func (t *splayTree) insert(key int64) {
	m := t.Mutator
	m.Push(buildTree(m, t.tree, 3))
	node := m.New(t.node)
	m.SetLong(node, t.key, key)
	m.Store(node, payload, m.Pop())
	if root := t.root.Get(); root != mutator.Nil {
		root = t.splay(root, key)
		near, far := right, left
		if key < m.Long(root, t.key) {
			near, far = left, right
		}
		m.Store(node, near, m.Load(root, near))
		m.Store(node, far, root)
		m.Store(root, near, mutator.Nil)
	}
	t.root.Set(node)
}

// splay works top-down, and returns the node nearest to key as the new root.
func (t *splayTree) splay(root mutator.Ref, key int64) mutator.Ref {
	m := t.Mutator
	var lesser, lesserTail, greater, greaterTail mutator.Ref
	for key != m.Long(root, t.key) {
		if key < m.Long(root, t.key) {
			child := m.Load(root, left)
			if child != mutator.Nil && key < m.Long(child, t.key) {
				m.Store(root, left, m.Load(child, right))
				m.Store(child, right, root)
				root, child = child, m.Load(child, left)
			}
			if child == mutator.Nil {
				break
			}
			if greater == mutator.Nil {
				greater = root
			} else {
				m.Store(greaterTail, left, root)
			}
			greaterTail, root = root, child
		} else {
			child := m.Load(root, right)
			if child != mutator.Nil && key > m.Long(child, t.key) {
				m.Store(root, right, m.Load(child, left))
				m.Store(child, left, root)
				root, child = child, m.Load(child, right)
			}
			if child == mutator.Nil {
				break
			}
			if lesser == mutator.Nil {
				lesser = root
			} else {
				m.Store(lesserTail, right, root)
			}
			lesserTail, root = root, child
		}
	}
	if lesser != mutator.Nil {
		m.Store(lesserTail, right, m.Load(root, left))
		m.Store(root, left, lesser)
	}
	if greater != mutator.Nil {
		m.Store(greaterTail, left, m.Load(root, right))
		m.Store(root, right, greater)
	}
	return root
}
