//go:build integration

package report

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/results"
)

// run needs the tools that .ci/steps/50-report.sh installs.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func python() string { return cmp.Or(os.Getenv("PYTHON"), "python3") }

func TestPageInChromium(t *testing.T) {
	_, page := reported(t, withMarkup(smallSweep().results()), Options{})
	alone := filepath.Join(t.TempDir(), PageFile)
	must(t, os.WriteFile(alone, []byte(page), 0o666))
	run(t, python(), "testdata/browse.py", alone, markup)
}

func TestTablesLoadInPandasAndR(t *testing.T) {
	set := smallSweep().results()
	set.Runs[0].Status, set.Runs[0].Wall, set.Runs[0].Error = results.StatusCrashed, results.Known(set.Runs[0].Wall.Or(0)/2), "a \"quoted\",\ncause"
	set.Runs[1].Varied = map[string]string{"MaxGCPauseMillis": "5"}
	set.Roots, set.Counters = []results.Roots{{RunID: 1, Kind: "stack", Count: 3}}, []results.Counter{{RunID: 1, Counter: "cards", Value: 9}}
	dir, _ := reported(t, set, Options{})
	run(t, python(), "testdata/load.py", dir)
	run(t, "Rscript", "testdata/load.R", dir)

	// Both have now saved the tables again, each in its own way.
	for _, tool := range []string{"pandas", "R"} {
		again := filepath.Join(dir, tool)
		must(t, os.WriteFile(filepath.Join(again, results.ManifestFile), []byte(contents(t, dir, results.ManifestFile)), 0o666))
		_, err := Write([]string{again}, Options{})
		must(t, err)
		if contents(t, again, Folder, "comparison.csv") != contents(t, dir, Folder, "comparison.csv") {
			t.Errorf("the tables that %s saved give another comparison", tool)
		}
	}
}

func TestPDFsHaveTheirTextAndFont(t *testing.T) {
	dir, _ := reported(t, smallSweep().results(), Options{})
	pdf := filepath.Join(dir, Folder, "study-1-overhead-wall.pdf")
	mustHave(t, "the PDF", run(t, "pdftotext", pdf, "-"), "Heap size (MiB)", "× least", "serial")
	if fonts := run(t, "pdffonts", pdf); strings.Count(fonts, "\n") != 3 || !strings.Contains(fonts, " yes ") {
		t.Errorf("want one embedded font:\n%s", fonts)
	}
}
