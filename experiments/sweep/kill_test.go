//go:build unix

package sweep

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

func TestASweepKilledAt20MomentsEndsWithThePlannedRows(t *testing.T) {
	const text = quick + "repeat = 10"
	dir, s, random := t.TempDir(), newSweep(text), rand.New(rand.NewPCG(1, 2))
	f, measured := &folder{dir: dir}, map[int]results.Run{}
	for kill := range 20 {
		cmd := driver(text, dir)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		lines := bufio.NewScanner(must(cmd.StdoutPipe()))
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for range random.IntN(4) {
			lines.Scan()
		}
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		// The sweep alone or with its run, by kill -9 or Ctrl-C.
		_ = syscall.Kill(cmd.Process.Pid*(kill%2*2-1), []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT}[kill%3])
		_ = cmd.Wait()
		for id := range must(f.finished()) {
			if one, err := f.read(id); err == nil && measured[id].RunID == 0 { // The journal goes once it is merged.
				measured[id] = one.Runs[0]
			}
		}
	}
	sweepInto(t, dir, text)
	rows := wantPlanned(t, s, dir).Runs
	if len(measured) == 0 {
		t.Error("no run finished between the kills")
	}
	for id, row := range measured {
		if rows[id-1].Wall != row.Wall {
			t.Errorf("run %d was done again", id)
		}
	}
}

func TestARunEndsWithItsSweep(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	t.Setenv(pidFileKey, pidFile)
	cmd := driver("collectors = 'serial'\nworkloads = 'endless'\ntimeout = '1m'", t.TempDir())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	await := func(what string, done func() bool) {
		for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the run did not " + what)
			}
		}
	}
	await("start", func() bool { _, err := os.Stat(pidFile); return err == nil })
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatal("the sweep was not killed:", err)
	}
	pid := must(os.FindProcess(must(strconv.Atoi(string(must(os.ReadFile(pidFile)))))))
	await("end", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid.Pid)) // A container may never reap it.
		return errors.Is(pid.Signal(syscall.Signal(0)), os.ErrProcessDone) || strings.Contains(string(stat), ") Z ")
	})
}

// A limit on the size of files makes writes fail as a full disk does: in the
// state, in a run, and in the merge.
func TestASweepGoesOnAfterWritesFail(t *testing.T) {
	const text = quick + "repeat = 3"
	dir := t.TempDir()
	for _, blocks := range []string{"0", "1", "32"} {
		cmd := exec.Command("sh", append([]string{"-c", `ulimit -f "$0" && exec "$@"`, blocks}, driver(text, dir).Args...)...)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "file too large") {
			t.Errorf("with %s blocks: %v\n%s", blocks, err, out)
		}
	}
	s, _ := sweepInto(t, dir, text)
	wantPlanned(t, s, dir)
}
