package heapdump

import (
	"errors"
	"slices"

	"github.com/gcrig/gcrig/experiments/hprof"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
)

// site is an object that requests visit. They find it by its path, since a table
// of sites in the arena would give the collector a shortcut into every deep structure.
type site struct {
	shape
	root   int // index in program.roots
	path   []slot
	shared bool
}

// The limits on a site bound the work of one request.
const (
	maxSiteDepth = 64
	maxSiteBytes = 32 << 10
)

// chooseSites draws n sites, or fewer if few objects are within the limits.
func (p *program) chooseSites(n int, seed uint64) error {
	const drawsForEachSite, leastDraws = 8, 100_000
	rng := workload.NewRng(seed, -1)
	for draws := max(drawsForEachSite*n, leastDraws); draws > 0 && len(p.sites) < n; draws-- {
		if s, ok := p.siteAt(hprof.Object(uint64(rng.Next()) % uint64(p.graph.Len()))); ok {
			p.sites = append(p.sites, s)
		}
	}
	if len(p.sites) == 0 {
		return errors.New("the dump has no small object near a root for requests to visit")
	}
	return nil
}

func (p *program) siteAt(o hprof.Object) (s site, ok bool) {
	if !p.tree.Reaches(o) || p.graph.Bytes(o) > maxSiteBytes {
		return s, false
	}
	s.shape, s.shared = p.shapeOf(o), p.tree.Shared(o)
	var path [maxSiteDepth]slot
	for first := len(path) - 1; first >= 0; first-- {
		holder, index := p.tree.Parent(o)
		if holder == hprof.Null {
			s.root, _ = slices.BinarySearch(p.graph.Roots, o)
			s.path = slices.Clone(path[first+1:])
			return s, true
		}
		path[first], o = p.slotOf(holder, index), holder
	}
	return s, false
}

func (p *program) serve(m *mutator.Mutator, _ int, rng *workload.Rng) (sum int64) {
	m.BeginRequests(p.rate)
	for range p.ops {
		m.AwaitRequest()
		m.Poll()
		next := rng.Below(len(p.sites))
		sum = workload.Mix(sum, p.sites[next].visit(m, p.roots))
		for range p.shortLived { // The sites are in random order, so their shapes are a fair sample.
			if next++; next == len(p.sites) {
				next = 0
			}
			p.sites[next].allocate(m)
		}
		m.Served()
	}
	return sum
}

// visit replaces the site's object, unless it is shared, and returns its digest.
// If another mutator replaces the holder meanwhile, the store may go to the old
// holder and be lost. The new one then keeps an equal object.
func (s *site) visit(m *mutator.Mutator, roots []*mutator.Handle) int64 {
	holder, obj := mutator.Nil, roots[s.root].Get()
	for _, step := range s.path {
		holder, obj = obj, step.load(m, obj)
	}
	if !s.shared {
		m.Push(holder)
		obj = m.Clone(obj)
		s.path[len(s.path)-1].store(m, m.Pop(), obj)
	}
	return s.digest(m, obj)
}
