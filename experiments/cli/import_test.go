package cli

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
)

func TestImportOfARunsOwnLog(t *testing.T) {
	ran, imported := filepath.Join(t.TempDir(), "ran"), t.TempDir()
	log := filepath.Join(ran, "gc.log")
	for _, c := range []struct {
		status int
		args   []string
	}{
		{0, []string{"run", "--collector", "serial", "--workload", "topdown", "--out", ran, "-Xlog:gc*:file=" + log}},
		{exitUsage, []string{"run", "--out", t.TempDir(), "-Xlog:gc:file=" + log}}, // It exists now.
		{exitUsage, []string{"import", filepath.Join(ran, results.RunsFile), "--out", imported}},
		{0, []string{"import", log, "--out", imported}},
		{exitUsage, []string{"import", log, "--out", imported}},
	} {
		if status := Main(catalogue.Builtin(), c.args); status != c.status {
			t.Fatalf("%v: exit status %d", c.args, status)
		}
	}
	want, err := results.Read(ran)
	if err != nil {
		t.Fatal(err)
	}
	got, err := results.Read(imported)
	if err != nil || len(got.Pauses) != len(want.Pauses) || len(got.Pauses) == 0 {
		t.Fatalf("the pauses are not the run's %d; error %v", len(want.Pauses), err)
	}
	for i, p := range got.Pauses {
		if w := want.Pauses[i]; p.GCID != w.GCID || p.Kind != w.Kind || p.Cause != w.Cause || (p.Duration-w.Duration).Abs() > time.Microsecond {
			t.Errorf("got %+v, want %+v", p, w)
		}
	}
}
