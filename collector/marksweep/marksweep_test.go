package marksweep_test

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/collector/marksweep"
	"github.com/gcrig/gcrig/mutator"
)

const nodeBytes = 24

func concurrent(barrier string) litmus.Setup {
	return litmus.Setup{Collector: marksweep.Spec, Options: map[string]string{"MarkingBarrier": barrier, "ExplicitGCInvokesConcurrent": "true"}}
}

func counters(t *testing.T, setup litmus.Setup, script func(*litmus.Scene)) (counters map[string]int64) {
	t.Helper()
	if err := setup.Run(func(s *litmus.Scene) {
		script(s)
		counters = s.World().Timeline().Counters
	}); err != nil {
		t.Fatal(err)
	}
	return counters
}

// One node is deleted before the marker reaches it, one is stored and then deleted, and one is never stored.
func TestEachBarrierLetsItsOwnGarbageFloat(t *testing.T) {
	for barrier, want := range map[string]struct{ floating, rescanned int64 }{"steele": {0, 1}, "dijkstra": {1, 0}, "yuasa": {3, 0}} {
		got := counters(t, concurrent(barrier), func(s *litmus.Scene) {
			holder := s.Push(s.New(s.Node))
			s.NewInto(holder, 0, s.Node)
			hold, cycle := s.Hold("concurrent-mark begins"), s.StartCycle()
			hold.Await()
			s.Store(holder.Get(), 0, mutator.Nil)
			hold = hold.Advance("concurrent-mark ends")
			s.NewInto(holder, 1, s.Node)
			s.Store(holder.Get(), 1, mutator.Nil)
			s.New(s.Node)
			hold.Release()
			s.Join(cycle)
		})
		if got[marksweep.FloatingBytes] != want.floating*nodeBytes || got[marksweep.RescannedObjects] != want.rescanned ||
			got[marksweep.MarkedBytes] != (1+want.floating)*nodeBytes {
			t.Errorf("%s: want %+v nodes, got %v", barrier, want, got)
		}
	}
}

func TestOnlyABarrierKeepsAnObjectThatHidesBehindABlackOne(t *testing.T) {
	hide := func(s *litmus.Scene) {
		holder := s.Push(s.New(s.Node))
		s.NewInto(holder, 0, s.Node)
		hold, cycle := s.Hold("concurrent-mark begins"), s.StartCycle()
		hold.Await()
		s.Push(s.Load(holder.Get(), 0))
		s.Store(holder.Get(), 0, mutator.Nil)
		hold = hold.Advance("concurrent-mark ends")
		s.Store(holder.Get(), 1, s.Pop())
		hold.Release()
		s.Join(cycle)
	}
	for barrier, broken := range map[string]string{"steele": "no black object", "dijkstra": "no black object", "yuasa": "marking misses nothing"} {
		setup := concurrent(barrier)
		if err := setup.Run(hide); err != nil {
			t.Errorf("%s: %v", barrier, err)
		}
		setup.Fault = marksweep.NoBarrier
		if err := setup.Run(hide); err == nil || !strings.Contains(err.Error(), broken) {
			t.Errorf("%s switched off: want %q broken, got %v", barrier, broken, err)
		}
	}
}

func TestAHalfEmptyHeapCanHaveNoRoomUntilItsHolesCoalesce(t *testing.T) {
	const blobs, blobBytes = 60, 1024
	for _, fit := range []string{"size-classes", "first", "best"} {
		for _, lazy := range []string{"true", "false"} {
			setup := litmus.Setup{Collector: marksweep.Spec, Heap: 64 << 10, Options: map[string]string{"FreeListFit": fit, "LazySweep": lazy, "UseTLAB": "false"}}
			counters(t, setup, func(s *litmus.Scene) {
				for range blobs {
					s.New(s.Node)
					s.Push(s.NewBytes(blobBytes - nodeBytes - 12))
				}
				s.Collect()
				got := s.World().Timeline().Counters
				s.Expect(got[sweep.FreeHoles] == blobs+1 && got[sweep.LargestHoleBytes] == 4096 && got[sweep.FreeBytes] == 4096+blobs*nodeBytes,
					"a hole before each blob, and the end of the heap")
				s.Expect(s.Try(func() { s.NewBytes(5000) }) != nil && got[sweep.StrandedBytes] == 4096+blobs*nodeBytes, "free memory to be stranded")
				s.DropRoots()
				s.NewBytes(63 << 10)
			})
		}
	}
}

func TestImpossibleModesAreRefused(t *testing.T) {
	for option, value := range map[string]string{"AllocateBlack": "false", "MarkStackSize": "100"} {
		setup := concurrent("yuasa")
		setup.Options[option] = value
		if err := setup.Run(func(*litmus.Scene) {}); err == nil || !strings.Contains(err.Error(), option) {
			t.Errorf("%s=%s under Yuasa's barrier: got %v", option, value, err)
		}
	}
}
