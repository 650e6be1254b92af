// Package heapdump is the workload whose live set is a real JVM's heap dump.
//
//  1. One mutator rebuilds the objects that the dump's roots reach, with their
//     sizes and references, in the dump's order.
//  2. All mutators then serve requests. Each follows the path from a root to a
//     site, an object chosen at random. It allocates short-lived objects of the
//     heap's own shapes, and replaces the site's object with a copy.
//
// Only an object with a single reference to it is replaced, so however the
// mutators interleave, the graph keeps the dump's shape.
package heapdump

import (
	"fmt"
	"runtime"

	"github.com/gcrig/gcrig/experiments/hprof"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

const defaultShortLived = 16

var shortLived = option.Int("ShortLivedObjects", defaultShortLived, 0, 1<<20, "The objects that a request allocates and drops, beside the one that it replaces")

// Spec registers the workload.
var Spec = workload.Spec{
	Name:    "heapdump",
	Summary: "the object graph of the JVM heap dump that --input names; size is the objects that requests visit",
	Options: option.List{shortLived.Info, workload.ArrivalRate.Info},
	Open:    open,
}

// dump is a heap dump that has been read.
type dump struct {
	graph   *hprof.Graph
	tree    *hprof.Tree
	profile hprof.Profile
}

func load(path string) (*dump, error) {
	graph, err := hprof.ReadFile(path)
	if err != nil {
		return nil, err
	}
	runtime.GC() // The trace can then reuse the memory of the reader's tables.
	d := &dump{graph: graph}
	if d.tree, d.profile = graph.Trace(); d.profile.Objects == 0 {
		return nil, fmt.Errorf("%s: the dump has no roots", path)
	}
	return d, nil
}

// open gives every case a heap of three times the live set. The standard one
// allocates about four heaps' worth, in at least a million requests.
func open(spec *workload.Spec, path string) error {
	d, err := load(path)
	if err != nil {
		return err
	}
	const unit = 16 * region.MiB
	heap := (3*region.Bytes(d.profile.Bytes)/unit + 1) * unit
	ops := max(1_000_000, 4*3*int64(d.profile.Objects)/(defaultShortLived+1))
	spec.Facts = facts(d.profile)
	spec.Tiny = workload.Case{Mutators: 2, Size: 20, Ops: 100, Heap: heap}
	spec.Small = workload.Case{Mutators: 2, Size: 10_000, Ops: 100_000, Heap: heap}
	spec.Standard = workload.Case{Mutators: 1, Size: 100_000, Ops: ops, Heap: heap}
	spec.New = func(w *mutator.World, p workload.Params) (workload.Program, error) {
		program, err := d.newProgram(w, p)
		if err != nil {
			return workload.Program{}, err
		}
		return workload.Program{Setup: program.build, Body: program.serve}, nil
	}
	return nil
}

type program struct {
	*dump
	ops        int64
	shortLived int
	rate       float64
	classes    []*mutator.Class // by the dump's class; nil for those that become arrays
	roots      []*mutator.Handle
	sites      []site
}

func (d *dump) newProgram(w *mutator.World, params workload.Params) (*program, error) {
	const maxSites = 10_000_000
	if err := params.CheckSize(1, maxSites); err != nil {
		return nil, err
	}
	p := &program{dump: d, ops: params.Ops, shortLived: shortLived.In(w.Options), rate: workload.RatePerMutator(w), classes: defineClasses(w, d.graph.Classes)}
	return p, p.chooseSites(params.Size, params.Seed)
}
