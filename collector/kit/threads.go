// Package kit holds what nearly every collector needs: its threads, its way of
// answering a failed allocation, and the loop of concurrent cycles. The packages
// beneath it are the algorithms.
package kit

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/sched"
)

// The options that size the gangs.
var (
	ParallelGCThreads = option.Int("ParallelGCThreads", 0, 1, sched.MaxCores, "Workers in a pause").
				Derived("the cores, counting 5/8 of those past 8")
	ConcGCThreads = option.Int("ConcGCThreads", 0, 1, sched.MaxCores, "Workers in a concurrent phase").
			Derived("about a quarter of ParallelGCThreads")
)

// ParallelGang returns the workers for pauses.
func ParallelGang(w *mutator.World) *sched.Gang {
	cores := w.Machine.Cores()
	return w.Machine.NewGang("worker", ParallelGCThreads.Or(w.Options, min(cores, 8+(cores-8)*5/8)))
}

// ConcurrentGang returns the workers for concurrent phases: usual, unless the option is given.
func ConcurrentGang(w *mutator.World, usual int) *sched.Gang {
	return w.Machine.NewGang("concurrent worker", ConcGCThreads.Or(w.Options, max(1, usual)))
}

// Alone returns the gang of a collector with one thread.
func Alone(w *mutator.World) *sched.Gang { return w.Machine.NewGang("worker", 1) }
