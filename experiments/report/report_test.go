package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// markup is a name that would run or break something if it were not kept as text.
const markup = `=1+1 </script><img src=x onerror=alert(1)> & "é漢" (\`

func contents(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

func reported(t *testing.T, set *results.Set, options Options) (dir, page string) {
	t.Helper()
	dir = saved(t, set)
	path, err := Write([]string{dir}, options)
	must(t, err)
	return dir, contents(t, path)
}

func singleRun() *results.Set {
	return sweep{[]string{"cache"}, []string{"g1"}, []int64{64}, 1, 40}.results()
}

func mustHave(t *testing.T, where, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q", where, part)
		}
	}
}

// eachSVG checks that each figure is well formed and has its PDF, and passes on its text.
func eachSVG(t *testing.T, dir string, check func(name, text string)) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, Folder, "*.svg"))
	if len(paths) == 0 {
		t.Fatal("no figures")
	}
	for _, path := range paths {
		var text []byte
		for decoder := xml.NewDecoder(strings.NewReader(contents(t, path))); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			must(t, err)
			if chars, ok := token.(xml.CharData); ok {
				text = append(text, chars...)
			}
		}
		mustHave(t, path, contents(t, strings.TrimSuffix(path, "svg")+"pdf"), "%PDF-", "/FontFile2")
		check(filepath.Base(path), string(text))
	}
}

func TestASweepGetsEveryKindOfFigure(t *testing.T) {
	dir, page := reported(t, smallSweep().results(), Options{})
	var names []string
	eachSVG(t, dir, func(name, _ string) { names = append(names, name) })
	mustHave(t, "the folder", strings.Join(names, " "), "1-wall.", "1-cpu.", "overhead-wall.", "overhead-cpu.", "heap-1-pause.", "heap-2-metered.",
		"heap-2-simple.", "heap-2-mmu.", "heap-2-bmu.", "heap-2-predicted.", "-timeline.", "-regions.")
	if inline := strings.Count(page, "<svg "); inline != len(names) {
		t.Errorf("the page has %d of %d figures", inline, len(names))
	}
	mustHave(t, "the page", page, "18 runs in 1 study", "within noise", "3 in any 10", `type="range"`)
	for _, absent := range []string{"imulated", "outnumbered", "ZgotmplZ", "left out"} {
		if strings.Contains(page, absent) {
			t.Errorf("the page says %q", absent)
		}
	}
}

func TestEveryOutputSaysWhatIsSpecialAboutItsTimes(t *testing.T) {
	set := sweep{[]string{"cache"}, []string{"cms", "g1"}, []int64{64}, 1, 20}.results()
	for i := range set.Runs {
		r := &set.Runs[i]
		r.Clock, r.Verify, r.Oversubscribed = results.ClockSim, true, results.Known(true)
	}
	dir, page := reported(t, set, Options{Perfetto: true})
	eachSVG(t, dir, func(name, text string) { mustHave(t, name, text, "Simulated times", "verified", "outnumbered cores") })
	for _, bare := range []string{"(ms)", ">ms<", `"ms"`, "0 ms"} {
		if strings.Contains(page, bare) {
			t.Errorf("the page has the unmarked unit %s", bare)
		}
	}
	mustHave(t, "the trace", contents(t, dir, Folder, "run-1-trace.json"), "Simulated times")
	for _, name := range []string{"comparison", "overhead", "percentiles", "utilisation", "goal", "members"} {
		mustHave(t, name, contents(t, dir, Folder, name+".csv"), `,sim,"verified, oversubscribed",`)
	}
}

func TestFailedRunsShow(t *testing.T) {
	set := sweep{[]string{"cache"}, []string{"cms", "g1"}, []int64{64}, 7, 5}.results()
	set.Runs[0].Status, set.Runs[0].Error = results.StatusOOM, "the heap is full"
	dir, page := reported(t, set, Options{})
	mustHave(t, "the page", page, "1 failed.", "6 ok", "1 oom", "survivors only", "the heap is full")
	if figure := contents(t, dir, Folder, "study-1-wall.svg"); !strings.Contains(figure, "runs failed: cms") || strings.Contains(figure, ">cms<") {
		t.Error("the figure does not set cms aside")
	}
}

func TestLostPausesDoNotLookLikeNoPauses(t *testing.T) {
	set := singleRun()
	set.Pauses = set.Pauses[:10]
	dir, page := reported(t, set, Options{})
	mustHave(t, "the page", page, "does not have the rows that runs.csv counts for run 1")
	if table := contents(t, dir, Folder, "utilisation.csv"); strings.Count(table, "\n") != 1 {
		t.Errorf("utilisation.csv is\n%s", table)
	}
}

func withMarkup(set *results.Set) *results.Set {
	set.Manifest.Command = []string{markup}
	for i := range set.Runs {
		if r := &set.Runs[i]; r.Collector == "g1" {
			r.Collector = markup
		}
		set.Runs[i].Host, set.Runs[i].Workload = markup, markup
	}
	for i := range set.Pauses {
		set.Pauses[i].Kind += markup
	}
	for i := range set.Phases {
		set.Phases[i].Phase += markup
	}
	for i := range set.Regions {
		set.Regions[i].Reason += markup
	}
	return set
}

func TestNamesStayText(t *testing.T) {
	dir, page := reported(t, withMarkup(singleRun()), Options{Perfetto: true})
	if strings.Contains(page, "<img") || strings.Count(page, "</script>") != 2 {
		t.Error("a name became markup")
	}
	eachSVG(t, dir, func(name, text string) { mustHave(t, name, text, "=1+1 </") })
	mustHave(t, "comparison.csv", contents(t, dir, Folder, "comparison.csv"), `,"'=1+1`)
	if !json.Valid([]byte(contents(t, dir, Folder, "run-1-trace.json"))) {
		t.Error("the trace is not JSON")
	}
}

func TestReportingAgainDeletesOnlyItsOwnStaleFigures(t *testing.T) {
	dir, _ := reported(t, sweep{[]string{"cache"}, []string{"serial"}, []int64{64}, 2, 5}.results(), Options{})
	edited := filepath.Join(dir, Folder, "run-1-timeline-edited.svg")
	must(t, os.WriteFile(edited, nil, 0o666))
	_, err := Write([]string{dir}, Options{Runs: []int{2}})
	must(t, err)
	left, _ := filepath.Glob(filepath.Join(dir, Folder, "run-*.svg"))
	if want := []string{edited, filepath.Join(dir, Folder, "run-2-timeline.svg")}; !slices.Equal(left, want) {
		t.Errorf("left %v", left)
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	dir := saved(t, singleRun())
	for want, dirs := range map[string][]string{
		"no results folder":       {filepath.Join(dir, "absent")},
		"is not a results folder": {dir, t.TempDir()},
		"has no runs":             {saved(t, &results.Set{})},
		"no run has run_id 7":     {dir},
	} {
		if _, err := Write(dirs, Options{Runs: []int{7}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThinningKeepsRareMixedCollections(t *testing.T) {
	snapshots := make([]snapshot, 1000)
	for i := range snapshots {
		snapshots[i] = snapshot{{GCID: i, Kind: results.RegionOld, Chosen: i == 333}}
	}
	var kept []int
	for _, s := range thin(snapshots, 5) {
		kept = append(kept, s[0].GCID)
	}
	if want := []int{0, 249, 333, 500, 750}; !slices.Equal(kept, want) {
		t.Errorf("kept %v", kept)
	}
}

func TestALongRunGivesASmallPage(t *testing.T) {
	set := sweep{[]string{"cache"}, []string{"g1"}, []int64{64}, 1, 20_000}.results()
	for _, r := range set.Regions[:64] {
		for gc := 40; gc < 1000; gc++ {
			r.GCID, r.Time = gc, time.Duration(gc)*time.Second
			set.Regions = append(set.Regions, r)
		}
	}
	_, page := reported(t, set, Options{})
	if len(page) > mapBudget+400_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
	mustHave(t, "the page", page, "of 1000 snapshots; ")
}

// FuzzReport changes one table of a folder. Whatever Read accepts must report.
func FuzzReport(f *testing.F) {
	set := sweep{[]string{"cache"}, []string{"g1"}, []int64{32, 64}, 1, 2}.results()
	set.Regions, set.Latencies = set.Regions[14:18], set.Latencies[:2]
	clean := saved(f, set)
	files := []string{results.RunsFile, results.PausesFile, results.PhasesFile, results.StallsFile, results.LatencyFile, results.RegionsFile}
	for i, name := range files {
		f.Add(uint8(i), []byte(contents(f, clean, name)))
	}
	f.Fuzz(func(t *testing.T, file uint8, text []byte) {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(clean)))
		must(t, os.WriteFile(filepath.Join(dir, files[int(file)%len(files)]), text, 0o666))
		if read, err := results.Read(dir); err != nil || len(read.Runs) == 0 {
			return
		}
		path, err := Write([]string{dir}, Options{Perfetto: true})
		must(t, err)
		if strings.Contains(contents(t, path), "NaN,") && !bytes.Contains(text, []byte("NaN")) {
			t.Error("a figure has a point that is not a number")
		}
	})
}
