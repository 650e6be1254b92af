package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Trees builds short-lived immutable trees beside one long-lived tree.
var Trees = Spec{
	Name:     "trees",
	Summary:  "short-lived immutable trees beside a long-lived one; size is its depth",
	Tiny:     Case{2, 5, 1, 16 * region.MiB},
	Small:    Case{2, 14, 2, 16 * region.MiB},
	Standard: Case{1, 20, 1, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		tree := defineTree(w)
		return Program{Body: func(m *mutator.Mutator, _ int, _ *Rng) (sum int64) {
			m.Push(buildTree(m, tree, p.Size))
			for range p.Ops {
				for depth := 4; depth <= p.Size; depth += 4 {
					for range 1 << (p.Size - depth + 4) {
						sum = Mix(sum, countTree(m, buildTree(m, tree, depth), depth))
					}
				}
			}
			return Mix(sum, countTree(m, m.Pop(), p.Size))
		}}, p.CheckSize(0, maxDepth)
	},
}

func defineTree(w *mutator.World) *mutator.Class { return w.Define("Tree", mutator.Layout{Refs: 2}) }

func buildTree(m *mutator.Mutator, tree *mutator.Class, depth int) mutator.Ref {
	if depth == 0 {
		return m.New(tree)
	}
	if depth == 1 { // Half of all calls would be for leaves, and Go does not inline recursion as a JIT does.
		m.Push(m.New(tree))
		m.Push(m.New(tree))
	} else {
		m.Push(buildTree(m, tree, depth-1))
		m.Push(buildTree(m, tree, depth-1))
	}
	node := m.New(tree)
	second, first := m.Pop(), m.Pop()
	m.Store(node, left, first)
	m.Store(node, right, second)
	return node
}

// pollDepth is the depth of the largest tree that is walked with no poll: some microseconds.
const pollDepth = 8

// foldTree polls its way down a tree of the given depth, and adds up own for its
// upper nodes and whole for the small trees beneath them.
func foldTree(m *mutator.Mutator, node mutator.Ref, depth int, own, whole func(mutator.Ref) int64) int64 {
	if depth <= pollDepth {
		return whole(node)
	}
	sum, held := own(node), m.Push(node)
	m.Poll()
	sum += foldTree(m, m.Load(held.Get(), left), depth-1, own, whole)
	return sum + foldTree(m, m.Load(m.Pop(), right), depth-1, own, whole)
}

func countTree(m *mutator.Mutator, node mutator.Ref, depth int) int64 {
	return foldTree(m, node, depth,
		func(mutator.Ref) int64 { return 1 },
		func(node mutator.Ref) int64 { return countSmallTree(m, node) })
}

func countSmallTree(m *mutator.Mutator, node mutator.Ref) int64 {
	count := int64(1)
	for child := m.Load(node, left); child != mutator.Nil; child = m.Load(node, left) {
		if count += 2; m.Load(child, left) != mutator.Nil {
			count += countSmallTree(m, child) - 1
		}
		node = m.Load(node, right)
	}
	return count
}
