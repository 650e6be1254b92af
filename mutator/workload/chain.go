package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Chain is the worst case of trial deletion (Bacon and Rajan, ECOOP 2001): small cycles,
// each of which refers to the one before, and which all die at once. A collector that
// tries them one at a time, oldest first, traces the chain again for each.
var Chain = Spec{
	Name:     "chain",
	Summary:  "a chain of cycles that dies all at once; size is its cycles",
	Tiny:     Case{2, 10, 2, 16 * region.MiB},
	Small:    Case{2, 1000, 4, 16 * region.MiB},
	Standard: Case{1, 100_000, 20, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		const partner, earlier mutator.Field = 0, 1
		link := w.Define("Link", mutator.Layout{Refs: 2})
		return Program{Body: func(m *mutator.Mutator, _ int, _ *Rng) (sum int64) {
			for range p.Ops {
				cycles := m.Push(m.NewRefs(p.Size))
				for i := range p.Size {
					first := m.Push(m.New(link))
					second := m.NewInto(first, partner, link)
					m.Store(second, partner, first.Get())
					if i > 0 {
						m.Store(second, earlier, m.LoadAt(cycles.Get(), i-1))
					}
					m.StoreAt(cycles.Get(), i, m.Pop())
				}
				m.Collect()
				at := m.Push(m.LoadAt(cycles.Get(), p.Size-1))
				for ; at.Get() != mutator.Nil; at.Set(m.Load(m.Load(at.Get(), partner), earlier)) {
					sum++
					m.Poll()
				}
				m.Pop()
				m.Pop()
				m.Collect()
			}
			return sum
		}}, p.CheckSize(1, maxCount)
	},
}
