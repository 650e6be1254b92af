package zgc

import (
	"fmt"
	"testing"

	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

const (
	// The heap has 32 pages, and so no reserve. A script that uses three starts no cycle unasked.
	testPage = 32 * region.KiB
	// An array of arrayLength takes a large page, and the first nodes of its elements are used.
	arrayLength, nodes = 5000, 40

	relocateBegins = "concurrent-relocate begins"
)

// sparse is an array that never moves, of numbered nodes that the next cycle relocates.
type sparse struct {
	*litmus.Scene
	array *mutator.Handle
}

func newSparse(s *litmus.Scene) sparse {
	h := sparse{s, s.NewHandle(mutator.StaticRoot, s.NewRefs(arrayLength))}
	for i := range nodes {
		s.NewBytes(int(testPage) * 3 / 2 / nodes)
		node := s.New(s.Node)
		s.SetLong(node, s.Node.Long(0), int64(i))
		s.StoreAt(h.array.Get(), i, node)
	}
	return h
}

func (h sparse) check(m *mutator.Mutator, array mutator.Ref) {
	for i := range nodes {
		h.Expect(m.Long(m.LoadAt(array, i), h.Node.Long(0)) == int64(i), fmt.Sprint("to find node ", i))
	}
}

func (h sparse) load(m *mutator.Mutator) { h.check(m, h.array.Get()) }

// during runs f while a cycle is held at a point, and then lets the cycle end.
func during(s *litmus.Scene, point string, f func()) {
	hold, cycle := s.Hold(point), s.StartCycle()
	hold.Await()
	f()
	hold.Release()
	s.Join(cycle)
}

func counter(s *litmus.Scene, name string) int64 { return s.World().Timeline().Counters[name] }

// Marking never scans a new clone, so its slots must not be stale when the tables go.
func cloneDuringMarking(s *litmus.Scene) {
	h := newSparse(s)
	s.Collect()
	clone := s.Push(mutator.Nil)
	during(s, "concurrent-mark begins", func() { clone.Set(s.Clone(h.array.Get())) })
	s.Collect()
	h.check(s.Mutator, clone.Get())
}

func cloneDuringRelocation(s *litmus.Scene) {
	h, clone := newSparse(s), s.Push(mutator.Nil)
	during(s, relocateBegins, func() { clone.Set(s.Clone(h.array.Get())) })
	s.Expect(counter(s, mutatorCopies) == nodes, "the mutator to relocate every node")
	s.Collect()
	h.check(s.Mutator, clone.Get())
}

// A mutator meets a page that the collector, with no room, has begun to compact.
func loadDuringCompaction(s *litmus.Scene) {
	h := newSparse(s)
	var loader mutator.Thread
	during(s, "compacting in place", func() {
		loader = s.Spawn(h.load)
		s.Settle()
	})
	s.Join(loader)
	h.load(s.Mutator)
}

// Two mutators find no room for a copy, and must get on without the collector's threads.
func loadInFullHeap(s *litmus.Scene) {
	h := newSparse(s)
	during(s, relocateBegins, func() {
		for s.World().Collector().(*heap).pages.available() > 0 {
			s.NewBytes(int(testPage) - 16)
		}
		s.Linger("an object has no copy")
		other := s.Spawn(h.load)
		h.load(s.Mutator)
		s.Join(other)
		s.Expect(counter(s, compactedInPlace) > 0, "a mutator to compact a page")
	})
}

func storeAgainstHealing(s *litmus.Scene) {
	h := newSparse(s)
	s.Collect()
	healing := s.Hold("healing a slot")
	loader := s.Spawn(func(m *mutator.Mutator) { m.LoadAt(h.array.Get(), 0) })
	healing.Await()
	s.StoreAt(h.array.Get(), 0, mutator.Nil)
	healing.Release()
	s.Join(loader)
	s.Expect(s.LoadAt(h.array.Get(), 0) == mutator.Nil, "the store to last")
}

func swapStaleSlot(s *litmus.Scene) {
	h := newSparse(s)
	node := s.Push(s.LoadAt(h.array.Get(), 0))
	before := node.Get()
	during(s, relocateBegins, func() {
		s.Expect(node.Get() != before, "the node to move")
		s.Expect(!s.CompareAndSwapAt(h.array.Get(), 1, node.Get(), mutator.Nil), "a swap of another node to fail")
		s.Expect(s.CompareAndSwapAt(h.array.Get(), 0, node.Get(), mutator.Nil), "a swap of the moved node to succeed")
	})
}

func loadAfterTwoCycles(s *litmus.Scene) {
	h := newSparse(s)
	s.Collect()
	s.Collect()
	h.load(s.Mutator)
}

func slotsHealOnce(s *litmus.Scene) {
	h := newSparse(s)
	during(s, relocateBegins, func() {
		for range 10 {
			h.load(s.Mutator)
		}
	})
	s.Expect(counter(s, healedSlots) == nodes, "one slow path for each slot")
}

// A long list comes back to life just before mark end, which must not trace it all.
func weakReadBeforeMarkEnd(s *litmus.Scene) {
	list := s.Push(mutator.Nil)
	for range 100 {
		node := s.New(s.Node)
		s.Store(node, 0, list.Get())
		list.Set(node)
	}
	weak := s.Push(s.NewReference(mutator.Weak, list.Get(), nil))
	list.Set(mutator.Nil)
	during(s, "concurrent-mark ends", func() { list.Set(s.Referent(weak.Get())) })
	var kinds []mutator.Kind
	for _, p := range s.World().Timeline().Pauses {
		kinds = append(kinds, p.Kind)
	}
	s.Expect(fmt.Sprint(kinds) == "[mark-start mark-end mark-end relocate-start]", fmt.Sprint("mark end to be tried twice, not ", kinds))
}

// Each scenario passes in both modes, and with its fault breaks what is named.
func TestScenarios(t *testing.T) {
	for _, c := range []struct {
		name    string
		script  func(*litmus.Scene)
		inPlace bool
		fault   *mutator.Fault
		broken  string
	}{
		{"clone during marking", cloneDuringMarking, false, mutator.RawCopy, "invariant"},
		{"clone during relocation", cloneDuringRelocation, false, nil, ""},
		{"load during compaction", loadDuringCompaction, true, CopyDuringCompaction, errTwoCopies.Error()},
		{"load in a full heap", loadInFullHeap, false, nil, ""},
		{"store against healing", storeAgainstHealing, false, NoHealingCAS, "the store to last"},
		{"swap of a stale slot", swapStaleSlot, false, nil, ""},
		{"load after two cycles", loadAfterTwoCycles, false, ForwardingDroppedEarly, verify.ValidReferences},
		{"slots heal once", slotsHealOnce, false, nil, ""},
		{"weak read before mark end", weakReadBeforeMarkEnd, false, mutator.NoKeepAlive, verify.MarkingComplete},
	} {
		for _, mode := range []string{"true", "false"} {
			t.Run(c.name+"/generational="+mode, func(t *testing.T) {
				s := litmus.Setup{Collector: Spec, Fault: c.fault, Options: map[string]string{
					generational.Name: mode, pageBytes.Name: testPage.String(), stressInPlace.Name: fmt.Sprint(c.inPlace), spikeTolerance.Name: "0",
				}}
				if err := s.Prove(c.script, c.broken); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
