package workload

import (
	"runtime"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/sched"
)

// ArrivalRate is the option of every workload that serves requests.
var ArrivalRate = option.Int("ArrivalRate", 0, 0, 1_000_000_000,
	"Requests that fall due each second, over all mutators, with latency counted from then; 0 serves them back to back")

// RatePerMutator returns the argument for Mutator.BeginRequests.
func RatePerMutator(w *mutator.World) float64 {
	if !ArrivalRate.Given(w.Options) {
		return 0 // Unread, so it is not among the parameters that tell runs apart.
	}
	return float64(ArrivalRate.In(w.Options)) / float64(w.Mutators)
}

// compute stands for a program's own work: steps of arithmetic, each of which needs
// the last. It counts steps, since a loop that watched the clock would absorb pauses.
func compute(m *mutator.Mutator, steps int) {
	const batch = 2000 // Steps between polls.
	machine, x := m.World().Machine, uint64(steps)
	for ; steps > 0; steps -= batch {
		machine.Work(sched.Compute, min(steps, batch))
		if !machine.Simulated() {
			for range min(steps, batch) {
				x = x*0x9E3779B97F4A7C15 + 1
			}
		}
		m.Poll()
	}
	runtime.KeepAlive(x)
}
