package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Queue is a FIFO list. It cannot be traced in parallel, and invites nepotism.
var Queue = Spec{
	Name:     "queue",
	Summary:  "a FIFO list, which cannot be traced in parallel; size is its cells",
	Tiny:     Case{2, 30, 1000, 16 * region.MiB},
	Small:    Case{2, 50_000, 2_000_000, 16 * region.MiB},
	Standard: Case{1, 2_000_000, 50_000_000, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		cell := defineCells(w)
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) (sum int64) {
			head := m.Push(m.New(cell.Class))
			m.SetLong(head.Get(), cell.value, rng.Next())
			tail := m.Push(head.Get())
			for op := int64(1 - p.Size); op < p.Ops; op++ {
				tail.Set(m.NewInto(tail, next, cell.Class))
				m.SetLong(tail.Get(), cell.value, rng.Next())
				if op >= 0 {
					sum = Mix(sum, m.Long(head.Get(), cell.value))
					head.Set(m.Load(head.Get(), next))
				}
			}
			return sum
		}}, p.CheckSize(1, maxCount)
	},
}
