package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// graph is the reachable objects, numbered breadth-first. Two heaps hold the same
// graph just when they give the same digests in the same order.
type graph struct {
	verifier *Verifier
	when     string
	nodes    []node
	strong   int      // The nodes up to here are reached from roots that a collection does not add to.
	numbers  []uint32 // For each word, the index of its node, if that node's ref says so.
	roots    []mutator.RootID
}

// node is an object, or, if ref is Nil, a root.
type node struct {
	ref    region.Ref
	parent int32 // For a root, its index in roots.
	field  int32
	digest uint64
}

func mix(digest, value uint64) uint64 {
	digest = (digest ^ value) * 0x9E3779B97F4A7C15
	return digest ^ digest>>32
}

func (g *graph) build(when string, invariants []invariant) {
	w := g.verifier.world
	g.when, g.nodes, g.roots, g.strong = when, g.nodes[:0], g.roots[:0], -1
	scanned := 0
	finish := func() {
		for ; scanned < len(g.nodes); scanned++ {
			g.scan(scanned, invariants)
		}
	}
	addRoot := func(id mutator.RootID, r region.Ref) {
		g.nodes, g.roots = append(g.nodes, node{parent: int32(len(g.roots))}), append(g.roots, id)
		root := len(g.nodes) - 1
		g.nodes[root].digest = g.number(r, root, 0)
	}
	endStrong := func() {
		if g.strong < 0 {
			finish()
			g.strong = len(g.nodes)
		}
	}
	for id, place := range w.NamedRoots {
		if id.Kind == mutator.QueuedRoot {
			endStrong()
		}
		addRoot(id, *place)
	}
	endStrong()
	for place := range w.WeakRoots {
		addRoot(weakRoot, *place)
	}
	finish()
}

var weakRoot = mutator.RootID{Kind: mutator.RootKinds}

// number returns the index of r's node, which it adds if r is new.
func (g *graph) number(r region.Ref, parent, field int) uint64 {
	if problem := g.invalid(r); problem != "" {
		g.fail(ValidReferences, parent, fmt.Sprintf("refers%s to %v, which %s", g.through(parent, field), r, problem))
	}
	if i := g.numbers[r]; int(i) >= len(g.nodes) || g.nodes[i].ref != r {
		g.numbers[r] = uint32(len(g.nodes))
		g.nodes = append(g.nodes, node{ref: r, parent: int32(parent), field: int32(field)})
	}
	return uint64(g.numbers[r])
}

func (g *graph) invalid(r region.Ref) string {
	w := g.verifier.world
	if !w.Arena.Contains(r) {
		return "is outside the heap"
	}
	header := w.Arena.Header(r)
	shape := header.Shape()
	switch class := w.Class(shape.Class()); {
	case header == poison || header != 0 && shape.Class() < region.FirstClass:
		return "has been freed"
	case header.Forwarded():
		return "has moved"
	case class == nil || shape != class.Shape() && shape != class.Shape().Blank():
		return "is not the start of an object"
	case w.Arena.Size(r) > region.Words(w.Arena.End-r):
		return "runs past the end of the heap"
	}
	return ""
}

func (g *graph) scan(i int, invariants []invariant) {
	w, r := g.verifier.world, g.nodes[i].ref
	if r == region.Nil {
		return
	}
	mem, shape := w.Arena.Memory, w.Arena.Shape(r)
	digest := mix(0, uint64(shape))
	if shape.IsArray() {
		digest = mix(digest, uint64(mem.Length(r)))
	}
	first, end := mem.Slots(r, shape)
	for a := first; a < end; a++ {
		target := g.decode(mem.Slot(a))
		if target == region.Nil {
			digest = mix(digest, 0)
			continue
		}
		digest = mix(digest, g.number(target, i, int(a-first)))
		for _, inv := range invariants {
			if !inv.holds(mutator.Edge{Holder: r, Slot: a, Target: target}) {
				g.fail(inv.name, i, fmt.Sprintf("refers%s to %s", g.through(i, int(a-first)), g.describe(target)))
			}
		}
	}
	if end%2 != 0 {
		digest = mix(digest, uint64(mem.Slot(end)))
		end++
	}
	for _, word := range mem.Raw(region.Span{Start: end.Word(), End: r.Plus(mem.Size(r))}) {
		digest = mix(digest, word)
	}
	g.nodes[i].digest = digest
}

func (g *graph) decode(s region.Slot) region.Ref {
	if decoder, coloured := g.verifier.world.Collector().(mutator.Decoder); coloured {
		return decoder.Decode(s)
	}
	return s.Ref()
}

func (g *graph) through(i, field int) string {
	if g.nodes[i].ref == region.Nil {
		return ""
	}
	return fmt.Sprintf(" in slot %d", field)
}

func (g *graph) describe(r region.Ref) string {
	w := g.verifier.world
	if g.verifier.Describe != nil {
		return g.verifier.Describe(r)
	}
	return w.Class(w.Arena.Shape(r).Class()).Name + r.String()
}

func (g *graph) name(i int) string {
	switch n := g.nodes[i]; {
	case n.ref != region.Nil:
		return g.describe(n.ref)
	case g.roots[n.parent] == weakRoot:
		return "the reference table"
	default:
		return g.roots[n.parent].String()
	}
}

// pathEnds is how many steps of a long path are shown at each end.
const pathEnds = 5

func (g *graph) fail(invariant string, i int, problem string) {
	var path []int
	for at := i; ; at = int(g.nodes[at].parent) {
		if path = append(path, at); g.nodes[at].ref == region.Nil {
			break
		}
	}
	slices.Reverse(path)
	var steps []string
	for k, at := range path {
		switch {
		case k == pathEnds && len(path) > 2*pathEnds:
			steps = append(steps, fmt.Sprintf("(%d more)", len(path)-2*pathEnds))
		case k >= pathEnds && k < len(path)-pathEnds:
		case k == 0 || k == len(path)-1:
			steps = append(steps, g.name(at))
		default:
			steps = append(steps, fmt.Sprintf("%s[%d]", g.name(at), g.nodes[path[k+1]].field))
		}
	}
	g.verifier.world.Machine.Fail(&Failure{invariant, fmt.Sprintf("%s, %s %s", g.when, g.name(i), problem), g.nodes[i].ref, strings.Join(steps, " -> ")})
}
