package hprof

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// Profile describes the part of a heap that its roots reach. It holds no string
// or value from the dump.
type Profile struct {
	Objects    int
	Bytes      int64
	References int // that are not null
	Roots      int
	// Unreachable counts the dump's other objects: garbage, and what only the JVM's own tables hold.
	Unreachable int
	// Depth is the number of objects on the longest of the shortest paths from a root.
	Depth   int
	Sizes   []Bucket
	FanOut  []Bucket
	Tracing []Speedup
}

// Bucket counts the objects whose measure is at most UpTo, and above the previous bucket's.
type Bucket struct {
	UpTo    int64
	Objects int
}

// Speedup is how much faster than one worker an idealised trace runs, in which
// each worker takes one object from a shared queue at every step.
// It depends on the heap's shape alone: a list gives 1 for any number of workers.
type Speedup struct {
	Workers int
	Speedup float64
}

// idealTrace counts the steps of an idealised trace. The queue's order is the
// same for any number of workers, so one traversal serves them all.
type idealTrace struct{ workers, steps, stepEnd int }

func (t *idealTrace) visit(scanned, found int) {
	if scanned == t.stepEnd {
		t.steps++
		t.stepEnd += min(t.workers, found-scanned)
	}
}

// Trace finds the objects that the roots reach, and describes them.
func (g *Graph) Trace() (*Tree, Profile) {
	levels := idealTrace{workers: math.MaxInt}
	traces := []idealTrace{{workers: 2}, {workers: 4}, {workers: 8}, {workers: 16}, {workers: 64}, {workers: 256}, {workers: 1024}}
	tree := g.search(func(scanned, found int) {
		levels.visit(scanned, found)
		for i := range traces {
			traces[i].visit(scanned, found)
		}
	})
	p := Profile{Roots: len(g.Roots), Depth: levels.steps}
	var sizes, fanOut powersOfTwo
	for o := range Object(g.Len()) {
		if !tree.Reaches(o) {
			p.Unreachable++
			continue
		}
		p.Objects++
		refs := 0
		for range g.Edges(o) {
			refs++
		}
		p.References += refs
		p.Bytes += g.Bytes(o)
		sizes.count(g.Bytes(o))
		fanOut.count(int64(refs))
	}
	p.Sizes, p.FanOut = sizes.buckets(), fanOut.buckets()
	for _, t := range traces {
		p.Tracing = append(p.Tracing, Speedup{t.workers, float64(p.Objects) / float64(max(t.steps, 1))})
	}
	return tree, p
}

// powersOfTwo counts values up to 0, 1, 2, 4, 8 and so on.
type powersOfTwo [64]int

func (h *powersOfTwo) count(value int64) { h[bits.Len64(uint64(max(2*value-1, 0)))]++ }

func (h *powersOfTwo) buckets() []Bucket {
	var buckets []Bucket
	for i, objects := range h {
		if objects > 0 {
			buckets = append(buckets, Bucket{UpTo: 1 << i >> 1, Objects: objects})
		}
	}
	return buckets
}

// ClassCount is one row of a class histogram.
type ClassCount struct {
	Name      string
	Instances int
	Bytes     int64
}

// Histogram counts every object of the dump by class name, most bytes first.
func (g *Graph) Histogram() []ClassCount {
	byClass := make([]ClassCount, len(g.Classes))
	for o := range Object(g.Len()) {
		row := &byClass[g.ClassOf(o)]
		row.Instances++
		row.Bytes += g.Bytes(o)
	}
	byName := map[string]ClassCount{}
	for i, row := range byClass {
		name := g.Classes[i].Name
		byName[name] = ClassCount{name, byName[name].Instances + row.Instances, byName[name].Bytes + row.Bytes}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b ClassCount) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name))
	})
}
