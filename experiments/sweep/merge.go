package sweep

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gcrig/gcrig/experiments/report"
	"github.com/gcrig/gcrig/experiments/results"
)

// Merge writes the tables from the runs that have finished, and returns how many have not.
func (s *Sweep) Merge(ctx context.Context, options Options) (missing int, err error) {
	if _, err := os.Stat(filepath.Join(options.Dir, stateFile)); err != nil {
		return 0, fmt.Errorf("no sweep has begun in %s", options.Dir)
	}
	f, err := s.open(ctx, options.Dir)
	if err != nil {
		return 0, err
	}
	return s.merge(ctx, f, true, options.Report)
}

// merge does nothing while runs are missing, unless partial is set.
func (s *Sweep) merge(ctx context.Context, f *folder, partial, withReport bool) (missing int, err error) {
	err = f.locked(ctx, func() error {
		removeTemporaries(f.dir)
		if !f.Complete {
			finished, err := f.finished()
			if missing = len(s.Runs) - len(finished); err != nil || len(finished) == 0 || missing > 0 && !partial {
				return err
			}
			if err := f.writeTables(slices.Sorted(maps.Keys(finished))); err != nil {
				return err
			}
			f.Complete = missing == 0
			if err := f.save(); err != nil {
				return err
			}
		}
		if f.Complete {
			if err := errors.Join(os.RemoveAll(f.work(journal)), os.RemoveAll(f.work(scratch))); err != nil {
				return err
			}
		}
		if !withReport {
			return nil
		}
		removeTemporaries(filepath.Join(f.dir, report.Folder))
		_, err := report.Write([]string{f.dir}, report.Options{})
		return err
	})
	return missing, err
}

// removeTemporaries removes what results.WriteFile leaves when it is killed.
func removeTemporaries(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if left, _ := filepath.Match(".*.????????.tmp", e.Name()); left {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

// writeTables joins the journal's tables. It holds only the rows of runs.csv in
// memory, and that table goes last, as in results.Set.Replace.
func (f *folder) writeTables(ids []int) error {
	runs := &results.Set{Manifest: results.NewManifest(f.Command)}
	for i, id := range ids {
		one, err := f.read(id)
		if err != nil {
			return err
		}
		if runs.Runs = append(runs.Runs, one.Runs...); i == 0 {
			runs.Manifest.Machine = one.Manifest.Machine
		}
	}
	staged := f.newScratch()
	defer os.RemoveAll(staged) //nolint:errcheck // It goes with the rest of scratch.
	if err := os.MkdirAll(staged, 0o777); err != nil {
		return err
	}
	if err := runs.Replace(staged); err != nil {
		return err
	}
	files, err := os.ReadDir(staged)
	if err != nil {
		return err
	}
	last := []string{results.ManifestFile, results.RunsFile}
	for _, file := range files {
		if slices.Contains(last, file.Name()) {
			continue
		}
		if err := results.WriteFile(filepath.Join(f.dir, file.Name()), func(w io.Writer) error { return f.join(w, file.Name(), ids) }); err != nil {
			return err
		}
	}
	for _, name := range last {
		if err := os.Rename(filepath.Join(staged, name), filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// join writes one table of each run, under the first one's header.
func (f *folder) join(w io.Writer, table string, ids []int) error {
	rows := bufio.NewReader(nil)
	for i, id := range ids {
		file, err := os.Open(filepath.Join(f.entry(id), table))
		if err != nil {
			return err
		}
		if rows.Reset(file); i > 0 {
			_, err = rows.ReadSlice('\n')
		}
		if err == nil {
			_, err = rows.WriteTo(w)
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Finished returns the rows of runs.csv or, while runs are missing, those of the shard's finished runs.
func (s *Sweep) Finished(ctx context.Context, options Options) (rows []results.Run, err error) {
	f := &folder{dir: options.Dir}
	err = f.locked(ctx, func() error {
		if f.Complete {
			set, err := results.ReadTables(f.dir, nil)
			if err == nil {
				rows = set.Runs
			}
			return err
		}
		finished, err := f.finished()
		for _, r := range s.Runs {
			if finished[r.ID] && options.Shard.Has(r) {
				one, err := f.read(r.ID)
				if err != nil {
					return err
				}
				rows = append(rows, one.Runs...)
			}
		}
		return err
	})
	return rows, err
}
