package results

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Read loads the folder dir. It needs runs.csv and the manifest; another table
// that is absent is empty. Rows of runs that runs.csv does not list are left out.
func Read(dir string) (*Set, error) {
	var files []string
	for _, d := range details {
		files = append(files, d.file())
	}
	return ReadTables(dir, nil, files...)
}

// ReadTables is Read for a part of a large folder. It loads every run, but only
// the given files beside runs.csv and, unless runIDs is nil, only those runs' rows.
func ReadTables(dir string, runIDs []int, files ...string) (*Set, error) {
	s := &Set{}
	listed := map[int]bool{}
	err := readFile(dir, RunsFile, func(r io.Reader) error {
		return decodeTable(r, nil, func(run *Run) error {
			if listed[run.RunID] {
				return fmt.Errorf("run_id %d appears twice", run.RunID)
			}
			listed[run.RunID] = true
			s.Runs = append(s.Runs, *run)
			return nil
		})
	})
	if err == nil {
		err = readFile(dir, ManifestFile, s.readManifest)
	}
	if err != nil {
		if info, statErr := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || statErr == nil && !info.IsDir() {
			return nil, fmt.Errorf("%s is not a results folder: %w", dir, err)
		}
		return nil, err
	}
	if runIDs != nil {
		maps.DeleteFunc(listed, func(id int, _ bool) bool { return !slices.Contains(runIDs, id) })
	}
	for _, d := range details {
		if !slices.Contains(files, d.file()) {
			continue
		}
		err := readFile(dir, d.file(), func(r io.Reader) error { return d.decode(r, s, listed) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return s, nil
}

func (s *Set) readManifest(r io.Reader) error {
	file, err := decodeManifest(r)
	if err != nil {
		return err
	}
	s.Manifest = file.Manifest
	settings := map[int]runSettings{}
	for _, run := range file.Runs {
		settings[run.RunID] = run
	}
	for i := range s.Runs {
		run := &s.Runs[i]
		own, ok := settings[run.RunID]
		if !ok {
			return fmt.Errorf("no settings for run %d, which %s lists; to combine folders, name each of them", run.RunID, RunsFile)
		}
		run.Options, run.Parameters, run.Varied = own.Options, own.Parameters, own.Varied
	}
	return nil
}

func readFile(dir, name string, decode func(io.Reader) error) error {
	path := filepath.Join(dir, name)
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Only read.
	if err := decode(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// UnmarshalCSV implements csvutil.Unmarshaler.
func (c *Clock) UnmarshalCSV(cell []byte) error {
	return parseWord(cell, c, ClockReal, ClockSim, ClockLog)
}

// UnmarshalCSV implements csvutil.Unmarshaler.
func (s *Status) UnmarshalCSV(cell []byte) error {
	return parseWord(cell, s, StatusOK, StatusOOM, StatusCorrupt, StatusTimeout, StatusCrashed, StatusInterrupted)
}

// UnmarshalCSV implements csvutil.Unmarshaler.
func (m *Measure) UnmarshalCSV(cell []byte) error {
	return parseWord(cell, m, MeasureSimple, MeasureMetered, MeasureDue)
}

// UnmarshalCSV implements csvutil.Unmarshaler.
func (k *RegionKind) UnmarshalCSV(cell []byte) error {
	return parseWord(cell, k, RegionFree, RegionEden, RegionSurvivor, RegionOld, RegionHumongous)
}

func parseWord[Word ~string](cell []byte, into *Word, words ...Word) error {
	i := slices.IndexFunc(words, func(w Word) bool { return strings.EqualFold(string(w), string(cell)) })
	if i < 0 {
		return fmt.Errorf("%q is not one of %v", cell, slices.Clone(words))
	}
	*into = words[i]
	return nil
}
