// Package workload holds programs that run on the heap. The seven standard ones
// are ports of scripts/peers/Workloads.java: they make the same objects, in the
// same order, with the same stores, and give the same checksum.
package workload

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Params says how much work to do.
type Params struct {
	Mutators int
	Size     int   // Of the live data; each workload says in what unit.
	Ops      int64 // For each mutator.
	Seed     uint64
}

// Case is a standard choice of parameters, and a heap that suits it.
type Case struct {
	Mutators int
	Size     int
	Ops      int64
	Heap     region.Bytes
}

// Body is what each mutator runs. It returns its part of the checksum, which
// must not depend on how the mutators interleave.
type Body func(m *mutator.Mutator, index int, rng *Rng) int64

// Spec registers a workload.
type Spec struct {
	Name    string
	Summary string // One line, which says what Size means.
	// Tiny is small enough to move every object at every allocation.
	Tiny, Small, Standard Case
	Options               option.List
	// New checks the parameters and reads the options, before the clock starts.
	New func(w *mutator.World, p Params) (Program, error)
	// Open is for a workload that is made from a file. It reads the file, and fills
	// in a copy of the Spec: the cases, New and Facts.
	Open  func(spec *Spec, path string) error
	Facts []Fact
}

// Fact describes a workload's input. It is recorded among the run's parameters.
type Fact struct{ Name, Value string }

// Program is a workload that is ready to run.
type Program struct {
	// Setup, if not nil, runs first, on one mutator.
	Setup func(m *mutator.Mutator)
	Body  Body
}

// Run runs the program on m and on further mutators, and returns its checksum.
func (program Program) Run(m *mutator.Mutator, p Params) uint64 {
	if program.Setup != nil {
		program.Setup(m)
	}
	sums := make([]int64, p.Mutators)
	run := func(m *mutator.Mutator, index int) {
		sums[index] = program.Body(m, index, NewRng(p.Seed, index))
		m.DropRoots()
	}
	var others []mutator.Thread
	for index := 1; index < p.Mutators; index++ {
		others = append(others, m.Spawn(func(m *mutator.Mutator) { run(m, index) }))
	}
	run(m, 0)
	for _, other := range others {
		m.Join(other)
	}
	var checksum int64
	for _, sum := range sums {
		checksum = Mix(checksum, sum)
	}
	return uint64(checksum)
}

// Standard returns the seven standard workloads.
func Standard() []Spec { return []Spec{Trees, TopDown, Cache, Splay, Graph, Queue, Fragment} }

// Mix adds a value to a checksum.
func Mix(sum, value int64) int64 { return sum*31 + value }
