package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Bursts has the pattern that Ungar and Jackson found in Smalltalk sessions: amid
// garbage, objects are born in clumps, live a while and die together. Most clumps are
// small and a few are large. Nothing lasts, so all that is promoted becomes tenured garbage.
var Bursts = Spec{
	Name:     "bursts",
	Summary:  "clumps of objects that live a while and die together, amid garbage; size is the KiB of the largest",
	Tiny:     Case{2, 1, 8, 16 * region.MiB},
	Small:    Case{2, 512, 4000, 16 * region.MiB},
	Standard: Case{1, 8 << 10, 200_000, 192 * region.MiB},
	New: func(w *mutator.World, p Params) (Program, error) {
		const (
			garbageBytes = 16 << 10 // In each step.
			clumps       = 4        // Alive at once.
			sizes        = 6        // Each half the last, and as likely.
			cellBytes    = 24
		)
		cell, period := defineCells(w), max(1, p.Size/8) // The mean steps between births.
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) (sum int64) {
			alive := m.Push(m.NewRefs(clumps))
			for op := range p.Ops {
				sum = Mix(sum, digest(m, newBlob(m, garbageBytes, op)))
				if rng.Below(period) != 0 {
					continue
				}
				place, list := rng.Below(clumps), m.Push(mutator.Nil)
				if old := m.LoadAt(alive.Get(), place); old != mutator.Nil {
					sum = Mix(sum, m.Long(old, cell.value))
				}
				for range p.Size << 10 >> rng.Below(sizes) / cellBytes {
					head := m.New(cell.Class)
					m.SetLong(head, cell.value, op)
					m.Store(head, next, list.Get())
					list.Set(head)
				}
				m.StoreAt(alive.Get(), place, m.Pop())
			}
			return sum
		}}, p.CheckSize(1, 1<<20)
	},
}
