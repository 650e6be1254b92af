package refcount_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/collector/refcount"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

const nodeBytes = 24

type options = map[string]string

var (
	immediate = options{"RCCounting": "immediate"}
	standard  = options{"RCLazyModBuffer": "false"}
	lazy      = options{"RCBornDead": "false"}
	bornDead  = options{}
	countings = []options{immediate, standard, lazy, bornDead}
)

func with(base options, name, value string) options {
	o := maps.Clone(base)
	o[name] = value
	return o
}

func run(t *testing.T, o options, script func(*litmus.Scene)) (timeline *mutator.Timeline) {
	t.Helper()
	if err := (litmus.Setup{Collector: refcount.Spec, Heap: 2 * region.MiB, Options: o}).Run(func(s *litmus.Scene) {
		script(s)
		timeline = s.World().Timeline()
	}); err != nil {
		t.Fatalf("%v: %v", o, err)
	}
	return timeline
}

func used(timeline *mutator.Timeline) region.Bytes {
	return timeline.Collections[len(timeline.Collections)-1].After
}

// prepend puts a new node at the head of a list.
func prepend(s *litmus.Scene, list mutator.Root) mutator.Ref {
	node := s.New(s.Node)
	s.Store(node, 0, list.Get())
	list.Set(node)
	return node
}

func TestALongChainIsFreedInAStallAndNotInThePause(t *testing.T) {
	const length = 20_000
	for _, o := range countings {
		timeline := run(t, with(o, "RCEpochSize", "200k"), func(s *litmus.Scene) {
			list := s.Push(mutator.Nil)
			for range length {
				prepend(s, list)
			}
			s.Churn()
			list.Set(mutator.Nil)
			s.Churn()
		})
		pause := timeline.Pauses[len(timeline.Pauses)-1]
		i := slices.IndexFunc(timeline.Stalls, func(s mutator.Stall) bool { return s.Cause == refcount.Release && s.Start >= pause.Start })
		if i < 0 || timeline.Stalls[i].Duration < 5*pause.Duration || timeline.Counters[refcount.ReleasedObjects] < length {
			t.Errorf("%v: pause %+v, stalls %+v, counters %v", o, pause, timeline.Stalls, timeline.Counters)
		}
	}
}

func TestOnlyCycleCollectionFreesACycle(t *testing.T) {
	for _, o := range countings {
		for cycles, want := range map[string]region.Bytes{"trial-deletion": 0, "trace": 0, "none": 2 * nodeBytes} {
			timeline := run(t, with(o, "RCCycles", cycles), func(s *litmus.Scene) {
				first := s.Push(s.New(s.Node))
				second := s.NewInto(first, 0, s.Node)
				s.Store(second, 0, first.Get())
				s.Collect()
				s.Pop()
				s.Collect()
			})
			if used(timeline) != want {
				t.Errorf("%v, cycles by %s: %v bytes are left, want %v", o, cycles, used(timeline), want)
			}
		}
	}
}

// Each node of the list refers to itself, and the oldest, which is downstream of all, is tried first.
func TestBatchingMakesTrialDeletionLinear(t *testing.T) {
	edges := func(batch string, n int) int64 {
		timeline := run(t, options{"RCBatchCandidates": batch, "RCLazyModBuffer": "false"}, func(s *litmus.Scene) {
			list := s.Push(mutator.Nil)
			for range n {
				node := prepend(s, list)
				s.Store(node, 1, node)
			}
			s.Pop()
			s.Collect()
		})
		if used(timeline) != 0 || timeline.Counters[refcount.CycleObjects] != int64(n) {
			t.Errorf("of %d cycles, %v bytes are left: %v", n, used(timeline), timeline.Counters)
		}
		return timeline.Counters[refcount.CycleEdges]
	}
	if batched, single := edges("true", 1000)/edges("true", 100), edges("false", 1000)/edges("false", 100); batched != 10 || single < 90 {
		t.Errorf("ten times the cycles took %d times the edges in a batch, and %d times one at a time", batched, single)
	}
}

func TestEachOptimisationSavesWork(t *testing.T) {
	var operations, released []int64
	for _, o := range countings {
		counters := run(t, o, func(s *litmus.Scene) {
			holder := s.Push(s.New(s.Node))
			s.Collect()
			for range 500 {
				s.NewInto(holder, 0, s.Node)
				s.Store(s.Load(holder.Get(), 0), 0, holder.Get())
			}
			s.Collect()
		}).Counters
		operations = append(operations, counters[refcount.Increments]+counters[refcount.Decrements])
		released = append(released, counters[refcount.ReleasedObjects])
	}
	if operations[0] < 1998 || operations[1] > 1010 || operations[1] < 1000 || operations[2] > 10 || !slices.Equal(released, []int64{499, 499, 499, 0}) {
		t.Errorf("immediate, coalescing, lazy and born dead made %v operations and released %v objects", operations, released)
	}
}

func TestOnlyTheTraceFreesAStuckObject(t *testing.T) {
	run(t, options{"RCCycles": "trace", "RCCountBits": "2"}, func(s *litmus.Scene) {
		weak := s.Push(s.NewReference(mutator.Weak, s.Push(s.New(s.Node)).Get(), nil))
		s.Push(s.Referent(weak.Get()))
		s.Churn()
		reference := weak.Get()
		s.DropRoots()
		weak = s.Push(reference)
		s.Churn()
		s.Churn()
		s.Expect(!s.Cleared(weak.Get()) && s.World().Timeline().Counters[refcount.StuckObjects] > 0, "three references to make a count of two bits stick")
		s.Collect()
		s.Expect(s.Cleared(weak.Get()), "the trace to free it")
	})
}

func TestReferencesNeedNoCycleCollection(t *testing.T) {
	for _, o := range countings {
		run(t, with(o, "RCCycles", "none"), func(s *litmus.Scene) {
			queue, finalized := s.NewQueue(), 0
			object := s.Push(s.New(s.Node))
			s.Finalize(object.Get(), func(*mutator.Mutator, mutator.Ref) { finalized++ })
			child := s.Push(s.NewInto(object, 0, s.Node))
			weak := s.Push(s.NewReference(mutator.Weak, child.Get(), nil))
			phantom := s.Push(s.NewReference(mutator.Phantom, child.Get(), queue))
			soft := s.Push(s.NewReference(mutator.Soft, s.New(s.Node), nil))
			s.Churn()
			s.Expect(!s.Cleared(weak.Get()), "a held object to stay")

			object.Set(mutator.Nil)
			child.Set(mutator.Nil)
			s.Churn()
			s.Expect(s.Cleared(weak.Get()) && !s.Cleared(phantom.Get()), "the weak reference to go before finalizing, and not the phantom")
			s.AwaitFinalizers()
			s.Churn() // The release that follows this pause takes the child's last count.
			s.Churn()
			s.Expect(finalized == 1 && s.Dequeue(queue) == phantom.Get(), "the phantom to be queued after finalizing")

			s.Expect(!s.Cleared(soft.Get()), "the soft reference to last")
			s.Expect(s.Try(func() { s.NewBytes(3 << 20) }) != nil && s.Cleared(soft.Get()), "it to go before memory runs out")
		})
	}
}
