package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Graph has all mutators rewire one graph. Each writes only the vertices whose index
// is its own modulo their number, and points them at anyone's. A replaced vertex is a dead cycle.
var Graph = Spec{
	Name:     "graph",
	Summary:  "one graph that all mutators rewire, leaving dead cycles; size is its vertices",
	Tiny:     Case{2, 30, 1000, 16 * region.MiB},
	Small:    Case{2, 20_000, 1_000_000, 16 * region.MiB},
	Standard: Case{1, 600_000, 8_000_000, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		vertex := w.Define("Vertex", mutator.Layout{Refs: 1, Longs: 1})
		g := &graph{Params: p, vertex: vertex, index: vertex.Long(0)}
		return Program{Setup: g.build, Body: g.rewire}, p.CheckSize(p.Mutators, maxCount)
	},
}

const edges mutator.Field = 0

const degree = 4

type graph struct {
	Params
	vertex *mutator.Class
	index  mutator.LongField
	table  *mutator.Handle
}

func (g *graph) newVertex(m *mutator.Mutator, index int) mutator.Ref {
	m.Push(m.New(g.vertex))
	array := m.NewRefs(degree)
	vertex := m.Pop()
	m.Store(vertex, edges, array)
	m.SetLong(vertex, g.index, int64(index))
	return vertex
}

func (g *graph) build(m *mutator.Mutator) {
	g.table = m.NewHandle(mutator.StaticRoot, m.NewRefs(g.Size))
	for i := range g.Size {
		vertex := g.newVertex(m, i)
		m.StoreAt(g.table.Get(), i, vertex)
	}
}

func (g *graph) rewire(m *mutator.Mutator, index int, rng *Rng) (sum int64) {
	share := g.Size / g.Mutators
	for range g.Ops {
		m.Poll()
		table, own := g.table.Get(), rng.Below(share)*g.Mutators+index
		vertex := m.LoadAt(table, own)
		out, edge := m.Load(vertex, edges), rng.Below(degree)
		if target := m.LoadAt(out, edge); target != mutator.Nil {
			sum = Mix(sum, m.Long(target, g.index))
		}
		m.StoreAt(out, edge, m.LoadAt(table, rng.Below(g.Size)))
		if rng.Below(2) == 0 {
			g.replace(m, vertex, own)
		}
	}
	return sum
}

func (g *graph) replace(m *mutator.Mutator, vertex mutator.Ref, own int) {
	m.Push(vertex)
	fresh := g.newVertex(m, own)
	vertex = m.Pop()
	to, from := m.Load(fresh, edges), m.Load(vertex, edges)
	for i := range degree {
		m.StoreAt(to, i, m.LoadAt(from, i))
		m.StoreAt(from, i, vertex)
	}
	m.StoreAt(g.table.Get(), own, fresh)
}
