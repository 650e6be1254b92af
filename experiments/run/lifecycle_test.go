package run_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

// program runs body on one mutator, with the verifier and the simulated clock.
func program(t *testing.T, config run.Config, body func(*mutator.Mutator, *mutator.Metaspace)) run.Outcome {
	t.Helper()
	known := catalogue.Builtin()
	known.Workloads = []workload.Spec{{
		Name: "test", Small: workload.Case{Mutators: 1, Heap: 2 * region.MiB},
		New: func(w *mutator.World, _ workload.Params) (workload.Program, error) {
			metaspace, err := w.UseMetaspace()
			return workload.Program{Body: func(m *mutator.Mutator, _ int, _ *workload.Rng) int64 { body(m, metaspace); return 0 }}, err
		},
	}}
	config.Workload, config.Verify, config.SimCores = "test", run.VerifyPauses, 2
	return outcomeOf(t, known, config)
}

func outcomeOf(t *testing.T, known catalogue.Catalogue, config run.Config) run.Outcome {
	t.Helper()
	outcome, err := run.Once(t.Context(), known, config)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func underEveryCollector(t *testing.T, options map[string]string, body func(*testing.T, *mutator.Mutator, *mutator.Metaspace)) {
	for _, spec := range catalogue.Builtin().Collectors {
		if spec.Name == "nogc" {
			continue
		}
		t.Run(spec.Name, func(t *testing.T) {
			config := run.Config{Collector: spec.Name, Options: options}
			if err := program(t, config, func(m *mutator.Mutator, s *mutator.Metaspace) { body(t, m, s) }).Err; err != nil {
				t.Error(err)
			}
		})
	}
}

func counter(set *results.Set, name string) int64 {
	if i := slices.IndexFunc(set.Counters, func(c results.Counter) bool { return c.Counter == name }); i >= 0 {
		return set.Counters[i].Value
	}
	return 0
}

func TestLifecycleWorkloadHasOneChecksum(t *testing.T) {
	config := run.Config{
		Workload: "lifecycle", Mutators: 3, Size: new(50), Ops: new(int64(5000)), Heap: 16 * region.MiB, Collector: "nogc",
	}
	want := outcomeOf(t, catalogue.Builtin(), config).Results.Runs[0].Checksum
	config.Heap, config.Verify = 2*region.MiB, run.VerifyPauses
	config.Options = map[string]string{"MetaspaceSize": "1m", "MaxMetaspaceSize": "4m", "SoftRefLRUPolicyMSPerMB": "0"}
	for _, spec := range catalogue.Builtin().Collectors {
		for _, cores := range []int{0, 4} {
			if config.Collector, config.SimCores = spec.Name, cores; spec.Name == "nogc" {
				continue
			}
			outcome := outcomeOf(t, catalogue.Builtin(), config)
			if got := outcome.Results.Runs[0].Checksum; outcome.Err != nil || got != want {
				t.Errorf("%s on %d simulated cores: checksum %v, want %v: %v", spec.Name, cores, got, want, outcome.Err)
			}
			if peak := counter(outcome.Results, mutator.MetaspacePeak); peak > 4<<20 || counter(outcome.Results, mutator.ClassesUnloaded) == 0 {
				t.Errorf("%s: metaspace peak %d, counters %v", spec.Name, peak, outcome.Results.Counters)
			}
		}
	}
}

func TestReferencesGoInHotSpotsOrder(t *testing.T) {
	underEveryCollector(t, nil, func(t *testing.T, m *mutator.Mutator, _ *mutator.Metaspace) {
		queue, obj, finalized := m.NewQueue(), m.Push(m.NewBytes(8)), 0
		weak := m.Push(m.NewReference(mutator.Weak, obj.Get(), queue))
		phantom := m.Push(m.NewReference(mutator.Phantom, obj.Get(), queue))
		m.NewReference(mutator.Weak, obj.Get(), queue) // Unreachable, so never enqueued.
		m.Finalize(obj.Get(), func(*mutator.Mutator, mutator.Ref) { finalized++ })
		obj.Set(mutator.Nil)
		for i, want := range []mutator.Root{weak, phantom} {
			m.Collect()
			m.AwaitFinalizers()
			if m.Dequeue(queue) != want.Get() || m.Dequeue(queue) != mutator.Nil || finalized != 1 || m.Cleared(phantom.Get()) != (i == 1) {
				t.Errorf("after collection %d: wrong queue, or finalized %d times", i+1, finalized)
			}
		}
	})
}

func TestAReferenceBehindAFinalizerKeepsItsReferent(t *testing.T) {
	underEveryCollector(t, nil, func(t *testing.T, m *mutator.Mutator, _ *mutator.Metaspace) {
		if strings.HasSuffix(t.Name(), "/parallel") {
			t.Skip("its scavenge queues the holder, so its full collection finds an ordinary weak reference")
		}
		holder, found := m.Push(m.NewRefs(1)), ""
		weak := m.NewReference(mutator.Weak, m.NewString("text"), nil)
		m.StoreAt(holder.Get(), 0, weak)
		m.Finalize(m.Pop(), func(m *mutator.Mutator, obj mutator.Ref) { found = string(m.Bytes(m.Referent(m.LoadAt(obj, 0)))) })
		m.Collect()
		if m.AwaitFinalizers(); found != "text" {
			t.Errorf("the finalizer found %q", found)
		}
	})
}

func TestALongChainOfSoftReferencesIsKept(t *testing.T) {
	const links = 300
	underEveryCollector(t, nil, func(t *testing.T, m *mutator.Mutator, _ *mutator.Metaspace) {
		link := m.World().Define("Link", mutator.Layout{Refs: 1})
		chain := func() mutator.Ref {
			head := m.Push(mutator.Nil)
			for range links {
				holder := m.New(link)
				m.Store(holder, 0, head.Get())
				head.Set(m.NewReference(mutator.Soft, holder, nil))
			}
			return m.Pop()
		}
		kept, dropped := m.Push(chain()), m.Push(m.NewReference(mutator.Weak, m.Referent(chain()), nil))
		m.Collect()
		length := 0
		for at := kept.Get(); at != mutator.Nil && !m.Cleared(at); at = m.Load(m.Referent(at), 0) {
			length++
		}
		if length != links || !m.Cleared(dropped.Get()) {
			t.Errorf("%d links are left, and the other chain is cleared: %v", length, m.Cleared(dropped.Get()))
		}
	})
}

func TestYoungCollectionsSkipOldReferences(t *testing.T) {
	for _, collector := range []string{"serial", "parallel", "cms", "g1"} {
		outcome := program(t, run.Config{Collector: collector}, func(m *mutator.Mutator, _ *mutator.Metaspace) {
			obj := m.Push(m.NewBytes(8))
			for range 1000 {
				m.Push(m.NewReference(mutator.Weak, obj.Get(), nil))
			}
			m.Collect()
			for pauses := m.World().PauseCount(); m.World().PauseCount() < pauses+6; {
				m.NewBytes(1000)
			}
		})
		var seen int64
		for _, phase := range outcome.Results.Phases {
			if phase.Phase == "references" {
				seen += phase.Objects.Or(0)
			}
		}
		if outcome.Err != nil || seen < 1000 || seen > 3000 {
			t.Errorf("%s saw %d entries: %v", collector, seen, outcome.Err)
		}
	}
}

func TestEachKindOfRootHoldsAndIsCounted(t *testing.T) {
	hold := func(t *testing.T, m *mutator.Mutator, _ *mutator.Metaspace) {
		var watchers []mutator.Root
		for range 5 {
			watchers = append(watchers, m.Push(mutator.Nil))
		}
		watched := func(i int, obj mutator.Ref) mutator.Ref {
			m.Push(obj)
			watchers[i].Set(m.NewReference(mutator.Weak, obj, nil))
			return m.Pop()
		}
		check := func(want ...bool) {
			m.Collect()
			for i, w := range watchers {
				if m.Cleared(w.Get()) != want[i] {
					t.Errorf("object %d: cleared is not %v", i, want[i])
				}
			}
		}
		m.NewHandle(mutator.StaticRoot, watched(0, m.NewBytes(1)))
		watched(1, m.Constant("text"))
		native, frame := m.NewHandle(mutator.NativeRoot, watched(2, m.NewBytes(1))), m.Enter()
		local := m.NewLocal(m.World().Define("Local", mutator.Layout{Refs: 1}))
		local.Field(0).Set(watched(3, m.NewBytes(1)))
		m.Synchronised(watched(4, m.NewBytes(1)), func(*mutator.Handle) { check(false, false, false, false, false) })
		m.Release(native)
		m.Leave(frame)
		check(false, false, true, true, true)
		if m.Intern(m.NewString("text")) != m.Referent(watchers[1].Get()) {
			t.Error("a constant is not the interned string")
		}
	}
	underEveryCollector(t, nil, hold)

	counts := map[string]int64{}
	for _, row := range program(t, run.Config{Collector: "serial"}, func(m *mutator.Mutator, s *mutator.Metaspace) { hold(t, m, s) }).Results.Roots {
		counts[row.Kind] += row.Count
	}
	for kind, want := range map[string]int64{"frame": 11, "static": 2, "constant": 2, "native": 1, "monitor": 1} {
		if counts[kind] != want {
			t.Errorf("%d %s roots in two collections, want %d", counts[kind], kind, want)
		}
	}
}

func TestALocalDiesWithItsFrame(t *testing.T) {
	err := program(t, run.Config{Collector: "serial"}, func(m *mutator.Mutator, _ *mutator.Metaspace) {
		class := m.World().Define("Point", mutator.Layout{Refs: 1, Ints: 1, Longs: 1})
		frame, first := m.Enter(), m.NewLocal(class)
		first.SetInt(class.Int(0), -3)
		first.SetLong(class.Long(0), 1<<40)
		if first.Int(class.Int(0)) != -3 || first.Long(class.Long(0)) != 1<<40 || first.Field(0).Get() != mutator.Nil || m.World().Allocated() != 0 {
			t.Error("the fields overlap, or are on the heap")
		}
		m.Leave(frame)
		if m.NewLocal(class).Long(class.Long(0)) != 0 {
			t.Error("a new Local is not zero")
		}
		first.Long(class.Long(0))
	}).Err
	if err == nil || !strings.Contains(err.Error(), "after its frame had ended") {
		t.Error(err)
	}
}

func TestAFullMetaspaceCanBeRecoveredFrom(t *testing.T) {
	underEveryCollector(t, map[string]string{"MaxMetaspaceSize": "1m"}, func(t *testing.T, m *mutator.Mutator, s *mutator.Metaspace) {
		file, classes := s.NewClassFile("Plugin", mutator.Layout{}, 0, 128*region.KiB), 0
		err := m.Try(func() {
			for ; classes < 100; classes++ {
				m.Push(m.NewInstance(m.DefineClass(m.NewLoader(), file)))
			}
		})
		if oom, ok := errors.AsType[*mutator.OutOfMemory](err); !ok || !oom.InMetaspace() || classes != 8 {
			t.Errorf("%v after %d classes", err, classes)
		}
		for range 20 { // Classes that are held only softly give way.
			m.Push(m.NewReference(mutator.Soft, m.DefineClass(m.NewLoader(), file), nil))
		}
	})
}
