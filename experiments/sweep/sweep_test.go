package sweep

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
	"github.com/gcrig/gcrig/region"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestAFinishedSweepHasItsColumnsAndIsNotRunAgain(t *testing.T) {
	const text = quick + "[options]\nMaxGCPauseMillis = [5, 20]"
	dir := t.TempDir()
	s, first := sweepInto(t, dir, text)
	for _, row := range wantPlanned(t, s, dir).Runs {
		if got := row.Varied["MaxGCPauseMillis"]; got != row.Options["MaxGCPauseMillis"] || (got == "") != (row.Collector == "serial") {
			t.Errorf("%s has the column %q and the options %v", row.Collector, got, row.Options)
		}
	}
	if _, second := sweepInto(t, dir, "# A comment changes nothing.\n"+text); second.Runs[0].Wall != first.Runs[0].Wall || s.Check(second.Runs) != nil {
		t.Error("the results changed")
	}
}

func TestAFailedRunIsARow(t *testing.T) {
	for _, c := range []struct {
		text, cause string
		status      results.Status
		check       string
	}{
		{"workloads = 'fatal'", "panic: beyond recovery; see logs", results.StatusCrashed, "has the status crashed"},
		{"workloads = 'endless'\ntimeout = '20ms'", "time limit", results.StatusTimeout, ""},
		{"workloads = 'mebibyte'", "out of memory", results.StatusOOM, ""},
		{"workloads = 'fickle'\nrepeat = 2", "", results.StatusOK, "checksums differ"},
	} {
		s, set := sweepInto(t, t.TempDir(), "collectors = 'serial'\n"+c.text)
		if row := set.Runs[0]; row.Status != c.status || !strings.Contains(row.Error, c.cause) || row.Host == "" {
			t.Errorf("%s gives the row %+v", c.text, row)
		}
		if err := s.Check(set.Runs); c.check != "" {
			wantError(t, err, c.check)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func TestSettingsThatSetUpWouldRefuseStopTheWholePlan(t *testing.T) {
	for text, want := range map[string]string{
		"collectors = 'serial'\nworkloads = 'trees'\nsize = [4, 99]":                                                                   "size 99 is out of range",
		"collectors = 'cms'\nworkloads = 'trees'\nheaps = '2x'\n[options]\nCMSPrecleaningEnabled = [true, false]\nCMSPrecleanIter = 2": "would do nothing",
	} {
		_, err := New(must(plan.Parse(known(), "p.toml", []byte(text))))
		wantError(t, err, want)
	}
}

func TestTheDefaultPlanIsSound(t *testing.T) {
	if s := must(New(must(DefaultPlan(known())))); s.Shards() < 2 {
		t.Errorf("%d comparisons", s.Shards())
	}
}

func TestMultiplesOfTheMinimumHeap(t *testing.T) {
	_, set := sweepInto(t, t.TempDir(), "collectors = 'nogc'\nworkloads = 'mebibyte'\nheaps = ['0.9x', '1x', '2x']\nmin_heap_collector = 'own'")
	const least = int64(region.MiB * 17 / 16) // The first rung with room for the array's header.
	below, at, twice := set.Runs[0], set.Runs[1], set.Runs[2]
	if below.Status != results.StatusOOM || at.Status != results.StatusOK || at.HeapBytes.Or(0) != least ||
		twice.HeapBytes.Or(0) != 2*least || twice.HeapFactor.Or(0) != 2 {
		t.Errorf("%+v", set.Runs)
	}
}

func TestTheSearchFindsTheLowestRungFromAnyGuess(t *testing.T) {
	for i := 0; rung(i) <= region.MaxHeap; i += 7 {
		for _, guess := range []region.Bytes{region.MinHeap, 5 * region.MiB, region.MaxHeap} {
			probes := 0
			got := searchLadder(guess, func(heap region.Bytes) bool { probes++; return heap >= rung(i) })
			if got != rung(i) || probes > 26 {
				t.Fatalf("from %v it finds %v in %d probes, want %v", guess, got, probes, rung(i))
			}
		}
	}
	if got := searchLadder(region.MiB, func(heap region.Bytes) bool { return heap > region.MaxHeap }); got != 0 {
		t.Errorf("found %v", got)
	}
}

func TestAFolderTakesOnlyItsOwnSweep(t *testing.T) {
	dir, s := t.TempDir(), newSweep(quick)
	execute := func(s *Sweep, dir string) error {
		_, err := s.Execute(t.Context(), Options{Dir: dir})
		return err
	}
	claim := must(must(s.open(t.Context(), dir)).claim(1))
	wantError(t, execute(s, dir), "another sweep")
	if err := claim.Close(); err != nil {
		t.Fatal(err)
	}
	wantError(t, execute(newSweep(quick+"seeds = 2"), dir), "the plan has changed")
	wantError(t, execute(s, filepath.Dir(dir)), "never overwritten")
	s.manifest.Build.ID = "gcrig-other"
	wantError(t, execute(s, dir), "the build has changed")
	wantError(t, execute(s, t.TempDir()), "built again during the sweep")
}

func TestTheLastShardMerges(t *testing.T) {
	dir, s := t.TempDir(), newSweep(quick)
	if missing := must(s.Execute(t.Context(), Options{Dir: dir, Shard: Shard{2, 2}})); missing != 2 {
		t.Errorf("%d runs are missing", missing)
	}
	must(s.Merge(t.Context(), Options{Dir: dir}))
	if rows := must(results.Read(dir)).Runs; len(rows) != 2 || rows[0].Workload != "splay" || rows[1].Workload != "splay" {
		t.Errorf("the shard did %+v", rows)
	}
	must(s.Execute(t.Context(), Options{Dir: dir, Shard: Shard{1, 2}}))
	wantPlanned(t, s, dir)
}

// stopAt cancels a sweep when it prints some text.
type stopAt struct {
	text   string
	cancel func()
}

func (s stopAt) Write(p []byte) (int, error) {
	if strings.Contains(string(p), s.text) {
		s.cancel()
	}
	return len(p), nil
}

func TestAnUnfinishedComparisonStartsAgainOnAnotherHost(t *testing.T) {
	dir, s := t.TempDir(), newSweep(quick)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := s.Execute(ctx, Options{Dir: dir, Progress: stopAt{"run 3,", cancel}}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	before := must(results.Read(dir)).Runs
	s.manifest.Machine.Host = "another"
	must(s.Execute(t.Context(), Options{Dir: dir}))
	after := wantPlanned(t, s, dir).Runs
	if len(before) != 3 || after[1].Wall != before[1].Wall || after[2].Wall == before[2].Wall {
		t.Errorf("before %+v, after %+v", before, after)
	}
	aside := filepath.Join(dir, asideFolder)
	if kept := must(results.Read(filepath.Join(aside, must(os.ReadDir(aside))[0].Name(), "3"))); kept.Runs[0].Wall != before[2].Wall {
		t.Error("the first measurement was not kept")
	}
}

func TestTimeLeft(t *testing.T) {
	p := newProgress(Options{})
	p.begin("", 4, []plan.Run{{Cell: 0}, {Cell: 1}, {Cell: 0}, {Cell: 1}})
	for i, step := range []struct{ took, left time.Duration }{{10, 30}, {100, 110}, {20, 100}, {90, 0}} {
		if got := p.timeLeft(i%2, step.took); got != step.left {
			t.Errorf("after run %d, %v is left, want %v", i+1, got, step.left)
		}
	}
}

// BenchmarkDriver gives the whole cost of a run that does nothing, its share of the merge included.
func BenchmarkDriver(b *testing.B) {
	const runs = 100
	for b.Loop() {
		sweepInto(b, b.TempDir(), "collectors = 'serial'\nworkloads = 'fickle'\nrepeat = 100")
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*runs), "ms/run")
}

func TestAProgressPeriodHidesOnlyRunsThatWentWell(t *testing.T) {
	var out strings.Builder
	p := newProgress(Options{Progress: &out, ProgressPeriod: 3 * time.Second})
	for i, status := range []results.Status{results.StatusOK, results.StatusOOM, results.StatusOK, results.StatusOK, results.StatusOK} {
		p.finish(plan.Run{ID: i + 1}, reply{Status: status}, time.Second)
	}
	if got := regexp.MustCompile(`run \d`).FindAllString(out.String(), -1); !slices.Equal(got, []string{"run 2", "run 5"}) {
		t.Errorf("it printed %q", out.String())
	}
}
