package sweep

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/region"
)

// What a sweep adds to a results folder.
const (
	planFile    = "plan.toml"
	stateFile   = "sweep.json"
	logsFolder  = "logs"      // What crashed runs, and Slurm's tasks, printed.
	asideFolder = "set-aside" // Runs of comparisons that were begun again on another host.
	workFolder  = ".sweep"    // Locks, and the two folders below.
	// journal holds a results folder for each finished run, named by its ID. A run is
	// written in scratch and renamed to there, so it is whole or absent, and never twice.
	journal = "journal"
	scratch = "scratch"
)

// state is sweep.json.
type state struct {
	Plan     string                  `json:"plan"` // A hash of the planned runs.
	Build    string                  `json:"build"`
	Command  []string                `json:"command"`
	MinHeaps map[string]region.Bytes `json:"min_heap_bytes"`
	Complete bool                    `json:"complete"` // The tables hold every run, and the journal is no longer needed.
}

// folder is a sweep's folder, which processes on several hosts may share.
type folder struct {
	dir string
	// state is current only inside locked.
	state
}

func (f *folder) work(names ...string) string {
	return filepath.Join(f.dir, workFolder, filepath.Join(names...))
}

func (f *folder) entry(runID int) string { return f.work(journal, strconv.Itoa(runID)) }

func (f *folder) newScratch() string { return f.work(scratch, rand.Text()) }

func (f *folder) newLock(name string) *flock.Flock {
	return flock.New(f.work(name+".lock"), flock.SetPermissions(0o666))
}

// open makes dir the folder of s, or checks that it is.
func (s *Sweep) open(ctx context.Context, dir string) (*folder, error) {
	f := &folder{dir: dir}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the results folder: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == workFolder || e.Name() == stateFile }) {
		return nil, fmt.Errorf("%s holds something other than a sweep, and results are never overwritten: choose a new folder", dir)
	}
	if err := os.MkdirAll(f.work(), 0o777); err != nil {
		return nil, err
	}
	return f, f.locked(ctx, func() error {
		switch build := s.manifest.Build.ID; {
		case f.Plan == "":
			if _, err := os.Stat(filepath.Join(dir, results.RunsFile)); err == nil {
				return fmt.Errorf("%s has results but no %s, and results are never overwritten: choose a new folder", dir, stateFile)
			}
			f.state = state{Plan: s.fingerprint, Build: build, Command: os.Args, MinHeaps: map[string]region.Bytes{}}
			if err := writeBytes(filepath.Join(dir, planFile), s.plan.Text()); err != nil {
				return err
			}
			return f.save()
		case f.Plan != s.fingerprint:
			return fmt.Errorf("the plan has changed since %s was begun from %s: use that plan, or a new folder", dir, filepath.Join(dir, planFile))
		case f.Build != build:
			return fmt.Errorf("the build has changed since %s was begun, from %s to %s: use that build, or a new folder", dir, f.Build, build)
		}
		return nil
	})
}

func writeBytes(path string, data []byte) error {
	return results.WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// locked waits until no other process is changing the state or the tables, reads the state, and calls do.
func (f *folder) locked(ctx context.Context, do func() error) error {
	lock := f.newLock("folder")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", f.dir, err)
	}
	defer lock.Close() //nolint:errcheck // Nothing was written.
	path := filepath.Join(f.dir, stateFile)
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &f.state)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", path, err)
	}
	return do()
}

func (f *folder) save() error {
	text, err := json.MarshalIndent(f.state, "", "  ")
	if err != nil {
		return err
	}
	return writeBytes(filepath.Join(f.dir, stateFile), append(text, '\n'))
}

// claim takes a lane until the lock is closed or the process ends.
func (f *folder) claim(lane int) (*flock.Flock, error) {
	lock := f.newLock(fmt.Sprint("lane-", lane))
	taken, err := lock.TryLock()
	if err == nil && !taken {
		err = fmt.Errorf("another sweep is doing the same runs in %s: let it finish, or choose a new folder", f.dir)
	}
	return lock, err
}

// finished returns the IDs in the journal.
func (f *folder) finished() (map[int]bool, error) {
	entries, err := os.ReadDir(f.work(journal))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	ids := map[int]bool{}
	for _, e := range entries {
		if id, err := strconv.Atoi(e.Name()); err == nil {
			ids[id] = true
		}
	}
	return ids, nil
}

// read returns a finished run's manifest and its row of runs.csv.
func (f *folder) read(runID int) (*results.Set, error) {
	one, err := results.ReadTables(f.entry(runID), nil)
	if err != nil {
		return nil, fmt.Errorf("%w; delete %s to have the run done again", err, f.entry(runID))
	}
	return one, nil
}

// move renames a file or folder, making the new one's parent.
func move(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}
