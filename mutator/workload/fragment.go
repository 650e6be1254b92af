package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// Fragment replaces buffers whose lengths shift by phase, with a rare one of 512 KiB or more.
var Fragment = Spec{
	Name:     "fragment",
	Summary:  "buffers whose lengths shift by phase, a few of them huge; size is their number",
	Tiny:     Case{2, 20, 1000, 64 * region.MiB},
	Small:    Case{2, 2000, 200_000, 64 * region.MiB},
	Standard: Case{1, 40_000, 3_000_000, 192 * region.MiB},
	New: func(_ *mutator.World, p Params) (Program, error) {
		return Program{Body: func(m *mutator.Mutator, _ int, rng *Rng) (sum int64) {
			small := m.Push(m.NewRefs(p.Size))
			large := m.Push(m.NewRefs(8))
			for op := range p.Ops {
				least := 16 << (2 * (op / int64(p.Size) % 4))
				pool, spread := small, least
				if rng.Below(8192) == 0 {
					pool, least, spread = large, 512<<10, 1<<20
				}
				slot := rng.Below(m.Len(pool.Get()))
				if old := m.LoadAt(pool.Get(), slot); old != mutator.Nil {
					sum = Mix(sum, digest(m, old))
				}
				blob := newBlob(m, least+rng.Below(spread), op)
				m.StoreAt(pool.Get(), slot, blob)
			}
			return sum
		}}, p.CheckSize(1, maxCount)
	},
}
