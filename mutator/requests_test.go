package mutator

import (
	"testing"

	"github.com/gcrig/gcrig/sched"
)

// BenchmarkRequestLog gives what the log adds to each request of a closed loop.
func BenchmarkRequestLog(b *testing.B) {
	machine := sched.Real()
	err := machine.Run("mutator 0", func() {
		m := &Mutator{world: &World{Config: Config{Machine: machine}}}
		m.BeginRequests(0)
		for range b.N {
			m.AwaitRequest()
			m.Served()
		}
	})
	if err != nil {
		b.Fatal(err)
	}
}
