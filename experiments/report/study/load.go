package study

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/gcrig/gcrig/experiments/results"
)

// Run is one run and all its rows. It keeps the run_id that its folder gave it.
type Run struct {
	results.Run
	Rows        *results.Set // Without phases and regions, until LoadDetails.
	Folder      string
	FolderIndex int     // Among the folders that were loaded.
	Config      *Config // Set by Analyse.
	Duplicate   bool    // Another run already gave this measurement.

	studyKey, configKey string
}

// Load reads the runs of results folders. A folder named twice is read once.
func Load(dirs []string) ([]*Run, error) {
	var runs []*Run
	var seen []os.FileInfo
	for _, dir := range dirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, fmt.Errorf("no results folder: %w", err)
		}
		if slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		set, err := results.ReadTables(dir, nil, results.PausesFile, results.StallsFile, results.LatencyFile)
		if err != nil {
			return nil, err
		}
		if len(set.Runs) == 0 {
			return nil, fmt.Errorf("%s has no runs in %s", dir, results.RunsFile)
		}
		for _, rows := range set.ByRun() {
			runs = append(runs, &Run{Run: rows.Runs[0], Rows: rows, Folder: dir, FolderIndex: len(seen)})
		}
		seen = append(seen, info)
	}
	return runs, nil
}

// LoadDetails adds the phases and regions of runs. Those of a whole sweep
// would take several times the memory of its pauses.
func LoadDetails(runs []*Run) error {
	for _, siblings := range groupBy(runs, func(r *Run) int { return r.FolderIndex }) {
		byID := map[int]*Run{}
		for _, r := range siblings {
			byID[r.RunID] = r
		}
		set, err := results.ReadTables(siblings[0].Folder, slices.Collect(maps.Keys(byID)), results.PhasesFile, results.RegionsFile)
		if err != nil {
			return err
		}
		for _, rows := range set.ByRun() {
			if r := byID[rows.Runs[0].RunID]; r != nil {
				r.Rows.Phases, r.Rows.Regions = rows.Phases, rows.Regions
			}
		}
	}
	return nil
}

// Name identifies r to a reader.
func (r *Run) Name() string {
	if r.FolderIndex == 0 {
		return fmt.Sprintf("run %d", r.RunID)
	}
	return fmt.Sprintf("run %d of %s", r.RunID, r.Folder)
}

// Whole reports whether the tables hold the pauses and stalls that runs.csv
// counts. A run that has lost rows must not look pause-free.
func (r *Run) Whole() bool {
	return r.Pauses.Or(len(r.Rows.Pauses)) == len(r.Rows.Pauses) && (r.StallTotal.Or(0) == 0 || len(r.Rows.Stalls) > 0)
}

// OK reports whether r succeeded.
func (r *Run) OK() bool { return r.Status == results.StatusOK }

// isLoneLog reports whether r is a log of unknown work, and so a repeat of nothing.
func (r *Run) isLoneLog() bool { return r.Clock == results.ClockLog && !r.Repeat.IsKnown() }
