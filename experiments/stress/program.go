package stress

import (
	"math/rand/v2"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/region"
)

// A program has few registers and fields, so that its operations keep meeting.
const (
	registers = 4
	globals   = 2
	fields    = 2
)

// op is one operation of one mutator. Its action says what the operands mean, and
// reduces them to what the objects at hand allow.
type op struct {
	mutator int
	action  *action
	a, b, c int // Registers.
	i, n    int
}

// program is what a seed stands for.
type program struct {
	heap     region.Bytes
	options  map[string]string
	mutators int
	ops      []op
	schedule uint64 // Seeds the interleaving.
}

func generate(spec collector.Spec, seed uint64) program {
	rng := rand.New(rand.NewPCG(seed, 1))
	p := program{heap: 16 * region.KiB << rng.IntN(3), mutators: 1 + rng.IntN(3), schedule: rng.Uint64()}
	p.pickOptions(spec, rng)
	// Each program leaves out some actions, so that the others are dense in it (Groce et al., ISSTA 2012).
	var urn []*action
	for _, a := range actions() {
		if a.essential || rng.IntN(2) == 0 {
			for range a.weight {
				urn = append(urn, a)
			}
		}
	}
	for range 20 + rng.IntN(100) {
		p.ops = append(p.ops, op{
			mutator: rng.IntN(p.mutators), action: urn[rng.IntN(len(urn))],
			a: rng.IntN(registers), b: rng.IntN(registers), c: rng.IntN(registers), i: rng.IntN(1 << 16), n: rng.IntN(1 << 16),
		})
	}
	return p
}

func (p *program) pickOptions(spec collector.Spec, rng *rand.Rand) {
	if spec.Stress != nil {
		p.options = spec.Stress(p.heap, rng.IntN)
	}
}
