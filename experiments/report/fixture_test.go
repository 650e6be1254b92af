package report

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// sweep describes made-up results: every combination of its lists, repeated.
type sweep struct {
	workloads, collectors []string
	heaps                 []int64 // In MiB.
	repeats, pauses       int
}

func smallSweep() sweep {
	return sweep{[]string{"cache"}, []string{"serial", "cms", "g1"}, []int64{32, 64}, 3, 40}
}

func (s sweep) results() *results.Set {
	set := &results.Set{Manifest: results.NewManifest([]string{"gcrig", "sweep"})}
	random := rand.New(rand.NewPCG(1, 2))
	for _, workload := range s.workloads {
		for repeat := range s.repeats {
			for i, collector := range s.collectors {
				for _, heap := range s.heaps {
					run := results.Run{
						RunID: len(set.Runs) + 1, Collector: collector, Workload: workload, Clock: results.ClockReal, Status: results.StatusOK,
						Mutators: results.Known(2), HeapBytes: results.Known(heap << 20), Repeat: results.Known(repeat), Seed: results.Known[uint64](1),
						Checksum: results.Known[results.Checksum](0xfeedfacecafebeef), Host: "bench", Cores: results.Known(4),
						Oversubscribed: results.Known(false), Parameters: map[string]string{"live": "8m"},
					}
					typical := 200 * time.Millisecond / time.Duration(heap) / time.Duration(i+1)
					addRun(set, run, s.pauses, typical, random)
				}
			}
		}
	}
	return set
}

func addRun(set *results.Set, run results.Run, pauses int, typical time.Duration, random *rand.Rand) {
	about := func(d time.Duration) time.Duration {
		return time.Duration(float64(d) * (0.6 + 0.4*random.ExpFloat64()))
	}
	id, heap, first, now := run.RunID, run.HeapBytes.Or(0), len(set.Pauses), time.Duration(0)
	for gc := range pauses {
		now += about(10 * time.Millisecond)
		after := heap/4 + heap/40*int64(gc%10)
		p := results.Pause{
			RunID: id, GCID: gc, Kind: "young", Cause: "eden full", Start: results.Known(now), Duration: about(typical),
			Safepoint: results.Known(typical / 100), BeforeBytes: results.Known(after + heap/3), AfterBytes: results.Known(after),
		}
		if run.Collector == "g1" {
			if p.Predicted = results.Known(about(p.Duration)); gc%10 == 9 {
				p.Kind = "mixed"
			}
			if gc < 40 {
				addSnapshot(set, p, random)
			}
			run.Options = map[string]string{"MaxGCPauseMillis": "3", "GCPauseIntervalMillis": "10"}
		}
		set.Pauses = append(set.Pauses, p)
		set.Phases = append(set.Phases, results.Phase{RunID: id, GCID: gc, Phase: "evacuate", Start: p.Start, Duration: p.Duration, Objects: results.Known[int64](900)})
		if now += p.Duration; gc%10 == 6 && run.Collector != "serial" {
			set.Phases = append(set.Phases, results.Phase{RunID: id, GCID: gc, Phase: "mark", Concurrent: true, Start: results.Known(now), Duration: 5 * time.Millisecond})
		}
	}
	stalls := []results.Stall{{RunID: id, Mutator: 1, Cause: "allocation", Start: results.Known(now), Duration: typical / 4}}
	set.Stalls = append(set.Stalls, stalls...)
	stats.SummarisePauses(&run, set.Pauses[first:])
	stats.SummariseStalls(&run, stalls)
	run.Wall, run.CPU, run.GCCPU = results.Known(now+typical), results.Known(2*now), run.PauseTotal
	for i, percent := range stats.Ladder() {
		latency := run.PauseMax.Or(0) >> (len(stats.Ladder()) - 1 - i)
		set.Latencies = append(set.Latencies,
			results.Latency{RunID: id, Measure: results.MeasureSimple, Percentile: percent, Latency: latency, Requests: 1e6},
			results.Latency{RunID: id, Measure: results.MeasureMetered, Percentile: percent, Latency: 2 * latency, Requests: 1e6})
	}
	set.Runs = append(set.Runs, run)
}

// addSnapshot adds 64 regions: 16 eden, 32 old and 16 free. A mixed pause chooses 4 of the old.
func addSnapshot(set *results.Set, p results.Pause, random *rand.Rand) {
	for i := range 64 {
		r := results.Region{RunID: p.RunID, GCID: p.GCID, Time: p.Start.Or(0), Region: i, Kind: results.RegionFree}
		switch {
		case i < 16:
			r.Kind, r.UsedBytes, r.Chosen, r.Reason = results.RegionEden, mebibyte, true, "young"
		case i < 48:
			r.Kind, r.UsedBytes, r.LiveBytes = results.RegionOld, mebibyte, results.Known(random.Int64N(mebibyte))
			r.RemsetCards, r.Predicted, r.Reason = results.Known[int64](12), results.Known(250*time.Microsecond), "over the pause goal"
			if p.Kind == "mixed" && i%8 == 0 {
				r.Chosen, r.Reason = true, "most garbage for its cost"
			}
		}
		set.Regions = append(set.Regions, r)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t testing.TB, set *results.Set) string {
	t.Helper()
	dir := t.TempDir()
	must(t, set.Write(dir))
	return dir
}
