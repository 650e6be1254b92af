package results

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func sample() *Set {
	ms := time.Millisecond
	return &Set{
		Manifest: NewManifest([]string{"gcrig", "run"}),
		Runs: []Run{{
			RunID: 1, Collector: "g1", Workload: "=cmd()", Clock: ClockReal, Status: StatusOK,
			Seed: Known[uint64](1 << 63), Checksum: Known[Checksum](0xab), Wall: Known(1500*ms + 1), HeapFactor: Known(1.5),
			Oversubscribed: Known(false), Varied: map[string]string{"MaxGCPauseMillis": "-5"},
			Options: map[string]string{"UseTLAB": "true"}, Parameters: map[string]string{"live": "3m"},
		}},
		Pauses:    []Pause{{RunID: 1, Kind: "young", Cause: `a "b", c`, Start: Known(2 * ms), Duration: 12}},
		Phases:    []Phase{{RunID: 1, Phase: "mark", Concurrent: true, Duration: ms, Cards: Known[int64](0)}},
		Stalls:    []Stall{{RunID: 1, Mutator: 2, Cause: "allocation", Duration: ms}},
		Latencies: []Latency{{1, MeasureMetered, 99.9, ms, 7}},
		Regions:   []Region{{RunID: 1, Kind: RegionOld, Chosen: true, Reason: "+cheap"}},
		Roots:     []Roots{{1, 0, "stack", 3}},
		Counters:  []Counter{{1, "refined_cards", 9}},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func written(t testing.TB, s *Set) string {
	t.Helper()
	dir := t.TempDir()
	must(t, s.Write(dir))
	return dir
}

func contents(t testing.TB, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	must(t, err)
	return string(text)
}

func TestRoundTrip(t *testing.T) {
	got, err := Read(written(t, sample()))
	must(t, err)
	if !reflect.DeepEqual(got, sample()) {
		t.Errorf("read %+v\nwrote %+v", got, sample())
	}
}

func TestCellsAsWritten(t *testing.T) {
	s := sample()
	s.Runs[0].Error = "two\n  lines"
	dir := written(t, s)
	want := "run_id,gc_id,kind,cause,start_ms,duration_ms,safepoint_ms,predicted_ms,before_bytes,after_bytes\n" +
		`1,0,young,"a ""b"", c",2.000000,0.000012,,,,` + "\n"
	if got := contents(t, dir, "pauses.csv"); got != want {
		t.Errorf("pauses.csv is\n%s", got)
	}
	for _, cells := range []string{",'=cmd(),", ",0x00000000000000ab,1500.000001,", ",error,MaxGCPauseMillis\n", ",two lines,-5\n"} {
		if runs := contents(t, dir, RunsFile); !strings.Contains(runs, cells) {
			t.Errorf("no %q in\n%s", cells, runs)
		}
	}
}

func TestTimesAndTextSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := time.Duration(rapid.Int64Range(-1e18, 1e18).Draw(t, "ns"))
		if got, err := parseMillis(appendScalar(nil, want)); got != want || err != nil {
			t.Fatalf("%d ns came back as %d, %v", want, got, err)
		}
		text := rapid.StringOf(rapid.RuneFrom([]rune("'=+-@ 1a"))).Draw(t, "text")
		if cell := guard(text); unguard(cell) != text || strings.HasPrefix(cell, "=") {
			t.Fatalf("%q is guarded as %q", text, cell)
		}
	})
}

func TestResultsAreNotOverwritten(t *testing.T) {
	dir := written(t, sample())
	if _, err := Create(dir, ""); err == nil {
		t.Error("Create accepted a folder with results")
	}
	if err := new(Set).Write(dir); err == nil {
		t.Error("Write accepted a folder with results")
	}
	before := contents(t, dir, RunsFile)
	err := WriteFile(filepath.Join(dir, RunsFile), func(io.Writer) error { return errors.New("disk full") })
	if litter, _ := filepath.Glob(filepath.Join(dir, ".*")); err == nil || contents(t, dir, RunsFile) != before || len(litter) > 0 {
		t.Errorf("a failed write gave %v and left %v", err, litter)
	}
}

func TestDefaultFoldersAreFresh(t *testing.T) {
	t.Chdir(t.TempDir())
	first, err := Create("", "g1")
	must(t, err)
	second, err := Create("", "g1")
	must(t, err)
	if first == second || filepath.Dir(first) != filepath.Join("results", "runs") {
		t.Errorf("made %s and %s", first, second)
	}
}

func TestJoinThenSplit(t *testing.T) {
	part := sample()
	joined := join(part, part)
	if joined.Runs[1].RunID != 2 || joined.Pauses[1].RunID != 2 || joined.Counters[1].RunID != 2 {
		t.Errorf("joined %+v", joined)
	}
	for _, run := range joined.ByRun() {
		if !reflect.DeepEqual(join(run), sample()) {
			t.Errorf("split off %+v", run)
		}
	}
}

// join returns the runs of all parts, numbered in order from FirstRunID, under
// the manifest of the first part.
func join(parts ...*Set) *Set {
	joined := &Set{}
	for i, part := range parts {
		if i == 0 {
			joined.Manifest = part.Manifest
		}
		ids := map[int]int{}
		for j, run := range part.Runs {
			ids[run.RunID] = FirstRunID + len(joined.Runs) + j
		}
		joined.Append(part, func(id int) int { return ids[id] })
	}
	return joined
}
