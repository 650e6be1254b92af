package gclog

import (
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

func written(t *testing.T, set *results.Set, details bool) string {
	var out strings.Builder
	if err := Write(&out, set, details); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// runOf has a pause for each "kind/cause", and a concurrent phase after them.
func runOf(collector string, pauses ...string) *results.Set {
	set := &results.Set{Runs: []results.Run{{RunID: 1, Collector: collector, Clock: results.ClockReal, Build: "b", HeapBytes: results.Known[int64](64 << 20)}}}
	for i, pause := range pauses {
		kind, cause, _ := strings.Cut(pause, "/")
		set.Pauses = append(set.Pauses, results.Pause{
			RunID: 1, Kind: kind, Cause: cause, Start: results.Known(time.Duration(i+1) * 100 * time.Millisecond), Duration: 2125 * time.Microsecond,
			BeforeBytes: results.Known[int64](32 << 20), AfterBytes: results.Known[int64](8 << 20),
		})
	}
	set.Phases = []results.Phase{{RunID: 1, Phase: "concurrent-mark", Concurrent: true, Start: results.Known(time.Second), Duration: time.Second}}
	return set
}

func TestWording(t *testing.T) {
	const want = `[0.000s][info][gc] Using G1
[0.000s][info][gc,init] Version: b (gcrig g1, real time)
[0.102s][info][gc     ] GC(0) Pause Young (Concurrent Start) (G1 Humongous Allocation) 32M->8M(64M) 2.125ms
[0.202s][info][gc     ] GC(0) Pause Full (System.gc()) 32M->8M(64M) 2.125ms
[1.000s][info][gc     ] GC(0) Concurrent Mark Cycle
[2.000s][info][gc     ] GC(0) Concurrent Mark Cycle 1000.000ms
`
	if got := written(t, runOf(g1, "concurrent-start/g1-humongous-allocation", "full/system-gc"), false); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestImportGivesThePausesBack(t *testing.T) {
	for _, set := range []*results.Set{
		runOf(serial, "young/allocation-failure", "full/promotion-failed", "full/metadata-gc-threshold"),
		runOf(cms, "initial-mark/cms-initial-mark", "remark/cms-final-remark", "full/concurrent-mode-failure"),
		runOf(g1, "young/g1-evacuation-pause", "mixed/evacuation-failure", "remark/g1-concurrent-cycle", "cleanup/g1-concurrent-cycle", "full/evacuation-failure"),
		runOf(zgc, "mark-start/warmup", "mark-end/warmup", "relocate-start/warmup"),
		runOf("immix", "full/allocation-failure", "defragment/"),
		runOf("marksweep", "initial-mark/occupancy", "remark/occupancy"),
		runOf("refcount", "epoch/epoch-allocated"),
	} {
		for _, details := range []bool{false, true} {
			collector := set.Runs[0].Collector
			log := read(t, written(t, set, details))
			if run := log.Runs[0]; len(log.Runs) != 1 || len(log.Pauses) != len(set.Pauses) || len(log.Warnings) > 0 || run.Collector != collector || run.SafepointExcluded {
				t.Fatalf("%s: got %s", collector, describe(log))
			}
			for i, want := range set.Pauses {
				got := log.Pauses[i]
				if (got.Start.Or(0) - want.Start.Or(0)).Abs() < time.Millisecond {
					got.Start = want.Start
				}
				if collector == zgc { // Its log has sizes only for the cycle.
					got.BeforeBytes, got.AfterBytes = want.BeforeBytes, want.AfterBytes
				}
				if got != want {
					t.Errorf("%s: got %+v, want %+v", collector, got, want)
				}
			}
		}
	}
}

func TestSimulatedTimeStaysMarked(t *testing.T) {
	set := runOf(serial, "young/allocation-failure")
	set.Runs[0].Clock = results.ClockSim
	if got := read(t, written(t, set, false)).Runs[0].Clock; got != results.ClockSim {
		t.Errorf("clock %s", got)
	}
}

func TestParseOption(t *testing.T) {
	for arg, want := range map[string]Option{
		"-Xlog:gc":                              {},
		"-Xlog:gc*:stdout":                      {Details: true},
		"-Xlog:gc:gc.log":                       {File: "gc.log"},
		`-Xlog:gc*=info:file=C:\gc.log`:         {true, `C:\gc.log`},
		`-Xlog:gc:file="a:b":uptime,level,tags`: {File: "a:b"},
	} {
		if got, err := ParseOption(arg); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", arg, got, err)
		}
	}
	for _, arg := range []string{"-Xlog", "-Xlog:gc+heap", "-Xlog:gc=debug", "-Xlog:gc:file=", "-Xlog:gc:file=a:time", "-Xlog:gc:a::filecount=3"} {
		if _, err := ParseOption(arg); err == nil {
			t.Errorf("%s is accepted", arg)
		}
	}
}
