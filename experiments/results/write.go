package results

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The files of a folder. It needs the first two.
const (
	RunsFile     = "runs.csv"
	ManifestFile = "manifest.json"
	PausesFile   = "pauses.csv"
	PhasesFile   = "phases.csv"
	StallsFile   = "stalls.csv"
	LatencyFile  = "latency.csv"
	RegionsFile  = "regions.csv"
	RootsFile    = "roots.csv"
	CountersFile = "counters.csv"
)

// Create makes the folder dir, or accepts it if it is empty, and returns its
// path. If dir is "", it makes a fresh folder under results/runs, named after
// the time and label.
func Create(dir, label string) (string, error) {
	if dir == "" {
		return createFresh(filepath.Join("results", "runs"), time.Now().Format("20060102-150405-")+filepath.Base(label))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", fmt.Errorf("cannot make the results folder: %w", err)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	if len(entries) > 0 {
		return "", errOccupied(dir)
	}
	return dir, nil
}

func errOccupied(dir string) error {
	return fmt.Errorf("%s is not empty, and results are never overwritten: choose a new folder", dir)
}

func createFresh(parent, name string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", fmt.Errorf("cannot make the results folder: %w", err)
	}
	dir := filepath.Join(parent, name)
	for n := 2; ; n++ {
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
		dir = filepath.Join(parent, fmt.Sprintf("%s-%d", name, n))
	}
}

// Write stores s in dir, which Create made. It fails if other results have
// arrived there since.
func (s *Set) Write(dir string) error {
	claim, err := os.OpenFile(filepath.Join(dir, ManifestFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return errOccupied(dir)
	}
	if err != nil {
		return err
	}
	if err := claim.Close(); err != nil {
		return err
	}
	return s.Replace(dir)
}

// Replace stores s in dir, over any earlier tables: it is for a folder that
// grows. runs.csv goes last, and Read ignores rows of runs that it does not
// list, so a process killed on the way leaves the earlier runs readable.
func (s *Set) Replace(dir string) error {
	for _, d := range details {
		if err := WriteFile(filepath.Join(dir, d.file()), func(w io.Writer) error { return d.encode(w, s) }); err != nil {
			return err
		}
	}
	if err := WriteFile(filepath.Join(dir, ManifestFile), s.encodeManifest); err != nil {
		return err
	}
	return WriteFile(filepath.Join(dir, RunsFile), func(w io.Writer) error { return encodeRuns(w, s.Runs) })
}

// WriteFile replaces the file at path with what encode writes, wholly or not at all.
func WriteFile(path string, encode func(io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]+".tmp")
	file, err := os.Create(temp)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = encode(buffered); err == nil {
		err = buffered.Flush()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot write %s: %w", path, err), os.Remove(temp))
	}
	return nil
}
