package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

var (
	gcoldCompute   = option.Int("GCOldCompute", 100_000, 0, 1<<30, "Steps of arithmetic, about a nanosecond each, in a step")
	gcoldRatio     = option.Int("GCOldRatio", 20, 1, 1_000_000, "Short-lived bytes allocated for each long-lived one")
	gcoldMutations = option.Int("GCOldMutations", 10, 0, 1<<30, "Stores into the live trees in a step; a swap of subtrees is two")
)

// GCOld is the benchmark of Printezis and Detlefs (ISMM 2000), with separate dials
// for live size, promotion and mutation. Its live data is complete binary trees, and each step
//
//  1. allocates a million bytes of garbage,
//  2. computes,
//  3. replaces trees and subtrees, in turn, with a million/GCOldRatio bytes of new ones,
//  4. swaps subtrees of equal height between trees.
//
// It counts a node as the 24 bytes that it takes here, where the original counts 20.
var GCOld = Spec{
	Name:     "gcold",
	Summary:  "old trees that are replaced and swapped at set rates, amid garbage; size is their KiB",
	Tiny:     Case{2, 2, 1, 16 * region.MiB},
	Small:    Case{2, 2 << 10, 150, 16 * region.MiB},
	Standard: Case{1, 64 << 10, 3000, 192 * region.MiB},
	Options:  option.List{gcoldCompute.Info, gcoldRatio.Info, gcoldMutations.Info},
	New: func(w *mutator.World, p Params) (Program, error) {
		node := w.Define("OldNode", mutator.Layout{Refs: 2, Ints: 2})
		model := forest{
			node: node, heightOf: node.Int(0), stamp: node.Int(1), height: tallestTree,
			compute: gcoldCompute.In(w.Options), ratio: gcoldRatio.In(w.Options), mutations: gcoldMutations.In(w.Options),
		}
		live := p.Size << 10
		for model.height > 2 && fewestTrees*treeBytes(model.height) > live {
			model.height--
		}
		model.count = (live + treeBytes(model.height)/2) / treeBytes(model.height)
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) int64 {
			f := model
			f.Mutator, f.rng = m, rng
			return f.run(p.Ops)
		}}, p.CheckSize(1, int(region.MaxHeap>>10))
	},
}

const (
	stepBytes    = 1_000_000
	garbageBytes = 400 // An array of 100 ints.
	nodeBytes    = 24
	tallestTree  = 14
	fewestTrees  = 8 // Less live data gets lower trees, so that its size is met to a sixteenth.
)

// treeBytes is the size of a complete tree. A leaf has height 1.
func treeBytes(height int) int { return (1<<height - 1) * nodeBytes }

type forest struct {
	*mutator.Mutator
	rng                       *Rng
	node                      *mutator.Class
	heightOf, stamp           mutator.IntField
	compute, ratio, mutations int
	count, height             int

	trees mutator.Root
	turn  int // The tree that is next to be replaced.
}

func (f *forest) run(steps int64) (sum int64) {
	m := f.Mutator
	f.trees = m.Push(m.NewRefs(f.count))
	for range f.count {
		f.replace(f.height)
	}
	bytesOwed, storesOwed := 0, 0
	for range steps {
		for range stepBytes / garbageBytes {
			m.NewBytes(garbageBytes)
		}
		compute(m, f.compute)
		bytesOwed += stepBytes / f.ratio
		for height := f.height; height > 0; height-- {
			for ; bytesOwed >= treeBytes(height); bytesOwed -= treeBytes(height) {
				f.replace(height)
			}
		}
		for storesOwed += f.mutations; storesOwed >= 2; storesOwed -= 2 {
			sum = Mix(sum, f.swap())
			m.Poll()
		}
	}
	for i := range f.count {
		sum = Mix(sum, f.check(m.LoadAt(f.trees.Get(), i), f.height))
	}
	return sum
}

func (f *forest) build(height int, stamp int32) mutator.Ref {
	m := f.Mutator
	if height > 1 {
		m.Push(f.build(height-1, stamp))
		m.Push(f.build(height-1, stamp))
	}
	node := m.New(f.node)
	m.SetInt(node, f.heightOf, int32(height))
	m.SetInt(node, f.stamp, stamp)
	if height > 1 {
		m.Store(node, right, m.Pop())
		m.Store(node, left, m.Pop())
	}
	return node
}

// descend follows a random path from the root of a tree, and returns a field that holds a subtree of the given height.
func (f *forest) descend(tree, height int) (parent mutator.Ref, side mutator.Field) {
	parent, path := f.LoadAt(f.trees.Get(), tree), uint64(f.rng.Next())
	for range f.height - height - 1 {
		parent, path = f.Load(parent, mutator.Field(path&1)), path>>1
	}
	return parent, mutator.Field(path & 1)
}

func (f *forest) replace(height int) {
	fresh := f.build(height, int32(f.rng.Next()))
	if height == f.height {
		f.StoreAt(f.trees.Get(), f.turn, fresh)
	} else {
		parent, side := f.descend(f.turn, height)
		f.Store(parent, side, fresh)
	}
	f.turn = (f.turn + 1) % f.count
}

func (f *forest) swap() int64 {
	height := 1 + f.rng.Below(f.height-1)
	a, aSide := f.descend(f.rng.Below(f.count), height)
	b, bSide := f.descend(f.rng.Below(f.count), height)
	first, second := f.Load(a, aSide), f.Load(b, bSide)
	f.Store(a, aSide, second)
	f.Store(b, bSide, first)
	return int64(f.Int(first, f.stamp)) - int64(f.Int(second, f.stamp))
}

// check returns a digest of a tree. Every tree stays complete, unless the collector has lost a part.
func (f *forest) check(node mutator.Ref, height int) int64 {
	if node == mutator.Nil && height == 0 {
		return 0
	}
	if node == mutator.Nil || int(f.Int(node, f.heightOf)) != height {
		panic("a tree of gcold is no longer complete")
	}
	sum, held := int64(f.Int(node, f.stamp)), f.Push(node)
	if height >= pollDepth {
		f.Poll()
	}
	sum = Mix(sum, f.check(f.Load(held.Get(), left), height-1))
	return Mix(sum, f.check(f.Load(f.Pop(), right), height-1))
}
