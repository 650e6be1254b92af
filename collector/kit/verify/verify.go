// Package verify checks a collector's work. It has its own traversal, and shares no
// tracing code with what it checks. Its time is kept out of every clock.
package verify

import (
	"fmt"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// The invariants that hold under every collector.
const (
	ValidReferences = "references lead to objects"
	GraphPreserved  = "a collection preserves the reachable graph"
	MarkingComplete = "marking misses nothing reachable"
)

// poison fills freed memory. As a header it is forwarded and names no class; as a slot it points outside any heap.
const poison = 0xFFFFDEADFFFFDEAD

// Failure is a broken invariant.
type Failure struct {
	Invariant string
	Detail    string
	Object    region.Ref // Nil if it has no object.
	Path      string     // From a root to Object.
}

func (f *Failure) Error() string {
	text := fmt.Sprintf("invariant %q broken: %s", f.Invariant, f.Detail)
	if f.Path != "" {
		text += "; path: " + f.Path
	}
	return text
}

// Verifier is a mutator.Checker that halts the run with a Failure.
type Verifier struct {
	// Describe, if set, names an object in a Failure.
	Describe func(region.Ref) string

	world      *mutator.World
	invariants []invariant
	graph      graph
	before     []uint64 // The digests of the strongly reachable objects.
}

type invariant struct {
	name  string
	holds func(mutator.Edge) bool
}

// Install makes a Verifier w's checker. Call it before the collector is made.
func Install(w *mutator.World) *Verifier {
	v := &Verifier{world: w}
	v.graph = graph{verifier: v, numbers: make([]uint32, w.Arena.End)}
	w.Check = v
	return v
}

// Require implements mutator.Checker.
func (v *Verifier) Require(name string, holds func(mutator.Edge) bool) {
	v.invariants = append(v.invariants, invariant{name, holds})
}

// BeforeCollection implements mutator.Checker.
func (v *Verifier) BeforeCollection() {
	v.world.Machine.Unclocked(func() {
		v.graph.build("before a collection", v.invariants)
		v.before = v.before[:0]
		for _, n := range v.graph.nodes[:v.graph.strong] {
			v.before = append(v.before, n.digest)
		}
	})
}

// AfterCollection implements mutator.Checker.
func (v *Verifier) AfterCollection() {
	v.world.Machine.Unclocked(func() {
		g := &v.graph
		g.build("after a collection", v.invariants)
		for i, n := range g.nodes[:g.strong] {
			if i >= len(v.before) || n.digest != v.before[i] {
				g.fail(GraphPreserved, i, "has other contents, or refers to other objects, than before the collection")
			}
		}
	})
}

// Marked implements mutator.Checker.
func (v *Verifier) Marked(live func(region.Ref) bool) {
	v.world.Machine.Unclocked(func() {
		v.graph.build("at the end of marking", nil)
		for i, n := range v.graph.nodes {
			if n.ref != region.Nil && !live(n.ref) {
				v.graph.fail(MarkingComplete, i, "is reachable and not marked")
			}
		}
	})
}

// Freed implements mutator.Checker.
func (v *Verifier) Freed(s region.Span) {
	fill := func() {
		words := v.world.Arena.Raw(s)
		for i := range words {
			words[i] = poison
		}
	}
	if v.world.Stopped() && s.Words() > region.PageWords/4 { // Less takes no longer than stopping the clock.
		v.world.Machine.Unclocked(fill)
	} else {
		fill()
	}
}
