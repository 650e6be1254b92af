package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
)

func TestReportOptionsAndExitStatus(t *testing.T) {
	dir := t.TempDir()
	set := results.Set{Runs: []results.Run{{RunID: 3, Clock: results.ClockReal, Status: results.StatusOK, Wall: results.Known(time.Second)}}}
	if err := set.Write(dir); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{}, {t.TempDir()}, {dir, "--run", "4"}, {dir, "--goal", "50/10"}} {
		if status := Main(catalogue.Builtin(), append([]string{"report"}, args...)); status != exitUsage {
			t.Errorf("%v: exit status %d", args, status)
		}
	}
	if status := Main(catalogue.Builtin(), []string{"report", dir, "--run", "3", "--perfetto", "--goal", "10/50"}); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	for name, want := range map[string]string{"goal.csv": ",3,10.000000,50.000000,", "run-3-trace.json": "traceEvents"} {
		if text, err := os.ReadFile(filepath.Join(dir, "report", name)); !strings.Contains(string(text), want) {
			t.Errorf("%s is %q, %v", name, text, err)
		}
	}
}
