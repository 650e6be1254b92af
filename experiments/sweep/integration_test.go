//go:build integration

package sweep

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/report"
	"github.com/gcrig/gcrig/experiments/results"
)

// threeComparisons does not divide among two shards.
var threeComparisons = strings.Replace(quick, `"splay"`, `"splay", "synthetic"`, 1) + "repeat = 2"

// bench builds gcrig and writes a plan in a new folder, and returns a way to run commands there.
func bench(t *testing.T) (dir string, command func(words ...string)) {
	dir = t.TempDir()
	command = func(words ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%q: %v\n%s", words, err, out)
		}
	}
	command("go", "build", "-C", must(filepath.Abs("../gcrig")), "-o", filepath.Join(dir, "gcrig"))
	if err := writeBytes(filepath.Join(dir, "p.toml"), []byte(threeComparisons)); err != nil {
		t.Fatal(err)
	}
	return dir, command
}

func wantReported(t *testing.T, dir string) {
	t.Helper()
	wantPlanned(t, newSweep(threeComparisons), dir)
	if _, err := os.Stat(filepath.Join(dir, report.PageFile)); err != nil {
		t.Error(err)
	}
}

func TestASlurmArrayMergesIntoOneFolder(t *testing.T) {
	if os.Getenv("SLURM_CONF") == "" {
		t.Fatal("start a cluster with scripts/slurm.sh, and set SLURM_CONF")
	}
	dir, command := bench(t)
	const out = `it's "100%j" $HOME`
	command("./gcrig", "sweep", "p.toml", "--out", out, "--shard", "3/3") // The array must go on from here.
	command("./gcrig", "sweep", "p.toml", "--out", out, "--slurm", "--shards", "2", "--sbatch=--wait")
	wantReported(t, filepath.Join(dir, out))
	if logs := must(os.ReadDir(filepath.Join(dir, out, logsFolder))); len(logs) != 2 {
		t.Errorf("the tasks left the logs %v", logs)
	}
}

func TestGNUParallelShardsMergeIntoOneFolder(t *testing.T) {
	dir, command := bench(t)
	command("parallel", "--jobs", "4", "./gcrig sweep p.toml --out out --shard {}/4", ":::", "1", "2", "3", "4")
	wantReported(t, filepath.Join(dir, "out"))
}

// It is here because it waits out killDelay.
func TestAStuckRunIsKilled(t *testing.T) {
	_, set := sweepInto(t, t.TempDir(), "collectors = 'serial'\nworkloads = 'stuck'\ntimeout = '1s'")
	if row := set.Runs[0]; row.Status != results.StatusTimeout || !strings.Contains(row.Error, "killed") {
		t.Errorf("the row is %+v", row)
	}
}
