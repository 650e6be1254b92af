// Package nogc never collects, like HotSpot's Epsilon. It is the baseline that
// shows what a workload costs with no barriers and no pauses.
package nogc

import (
	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "nogc",
	Summary: "never collects; a baseline",
	Flag:    "UseEpsilonGC",
	Options: mutator.BufferOptions(),
	New: func(w *mutator.World) (mutator.Collector, error) {
		w.UseBuffers(w.Arena.Words(), maxBuffer.Words())
		return &heap{w.Arena.Memory, region.NewBump(w.Arena.Span)}, nil
	},
	Stress: func(_ region.Bytes, pick func(int) int) map[string]string { return kit.Dice(pick).Buffers() },
	Leaks:  func(*option.Set) bool { return true },
}

// maxBuffer bounds what an idle mutator can hold back from the others.
const maxBuffer = 4 * region.MiB

type heap struct {
	mem   region.Memory
	space *region.Bump
}

func (h *heap) Attach(m *mutator.Mutator) mutator.Barrier {
	m.AllowPlainStores(h.space.Span)
	return mutator.NoBarrier{Memory: h.mem}
}

func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	return m.AllocateFrom(h.space, req)
}

func (h *heap) Collect(*mutator.Mutator, mutator.Cause) {}

func (h *heap) Spaces() []mutator.Space {
	return []mutator.Space{{Name: "heap", Used: h.space.Used().Bytes(), Capacity: h.space.Bytes()}}
}
