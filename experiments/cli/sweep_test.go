package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/sweep"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
)

func withBrokenWorkload() catalogue.Catalogue {
	known, broken := catalogue.Builtin(), workload.Trees
	broken.Name = "broken"
	broken.New = func(*mutator.World, workload.Params) (workload.Program, error) {
		return workload.Program{Setup: func(*mutator.Mutator) { panic("a bug") }}, nil
	}
	known.Workloads = append(known.Workloads, broken)
	return known
}

func TestMain(m *testing.M) {
	sweep.ServeIfChild(withBrokenWorkload())
	m.Run()
}

func TestSweepExitStatus(t *testing.T) {
	for _, c := range []struct {
		plan, flag string
		status     int
		leaves     string
	}{
		{"workloads = 'trees'\nheaps = ['16k', '1m']\nsize = 10", "--no-report=false", 0, "report.html"},
		{"workloads = 'broken'", "--no-report", exitCheckFailed, "runs.csv"},
		{"workloads = 'broken'", "--dry-run", 0, ""},
		{"workloads = 'trees'\nsize = [4, 99]", "--no-report", exitUsage, ""},
		{"workloads = 'trees'", "--shard=0/2", exitUsage, ""},
		{"workloads = 'trees'", "--shards=2", exitUsage, ""},
		{"workloads = 'trees'", "--merge", exitUsage, ""},
	} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("p.toml", []byte("collectors = 'serial'\nscale = 'tiny'\n"+c.plan), 0o666); err != nil {
			t.Fatal(err)
		}
		status := Main(withBrokenWorkload(), []string{"sweep", "p.toml", "--out", "out", c.flag})
		if _, err := os.Stat(filepath.Join("out", c.leaves)); status != c.status || (err == nil) != (c.leaves != "") {
			t.Errorf("%q %s: status %d, want %d; %v", c.plan, c.flag, status, c.status, err)
		}
	}
}
