package main

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

// Ring keeps a window of recent messages, so every object lives for the same time.
var Ring = workload.Spec{
	Name: "ring", Summary: "a ring of recent messages; size is their number",
	Tiny:     workload.Case{Mutators: 2, Size: 10, Ops: 200, Heap: 16 * region.MiB},
	Small:    workload.Case{Mutators: 2, Size: 10_000, Ops: 1_000_000, Heap: 16 * region.MiB},
	Standard: workload.Case{Mutators: 1, Size: 400_000, Ops: 20_000_000, Heap: 192 * region.MiB},
	New: func(w *mutator.World, p workload.Params) (workload.Program, error) {
		const text mutator.Field = 0
		class := w.Define("Message", mutator.Layout{Refs: 1, Longs: 1})
		id := class.Long(0)
		body := func(m *mutator.Mutator, _ int, rng *workload.Rng) (sum int64) {
			ring := m.Push(m.NewRefs(p.Size))
			for op := range p.Ops {
				i := int(op % int64(p.Size))
				if old := m.LoadAt(ring.Get(), i); old != mutator.Nil {
					sum = workload.Mix(sum, m.Long(old, id)+int64(m.Len(m.Load(old, text))))
				}
				m.Push(m.NewBytes(16 + rng.Below(200))) // A root, since New may move it.
				message := m.New(class)
				m.Store(message, text, m.Pop())
				m.SetLong(message, id, op)
				m.StoreAt(ring.Get(), i, message)
			}
			return sum
		}
		return workload.Program{Body: body}, p.CheckSize(1, region.MaxLength)
	},
}
