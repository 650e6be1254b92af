// Package report turns results folders into report.html, figures and tables of
// statistics. docs/report.md describes them.
//
// Package study does the statistics, and figure the drawing. This package
// chooses what to show, and lays out the page.
package report

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gcrig/gcrig/experiments/report/study"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// What a report adds to a results folder.
const (
	PageFile = "report.html"
	Folder   = "report" // Figures, statistics and traces.
)

// Options changes what a report holds. The zero Options gives the usual report.
type Options struct {
	Runs       []int      // The run_ids to show in detail, in place of typical runs.
	Perfetto   bool       // Export each run that is shown in detail.
	Goal       stats.Goal // Hold every run to this, in place of the goal in its options.
	AllFigures bool       // Lift the limit on the report's size.
}

// Write reports on one or more results folders. It writes into the first,
// replacing any earlier report, and returns the path of the page.
func Write(dirs []string, options Options) (string, error) {
	runs, err := study.Load(dirs)
	if err != nil {
		return "", err
	}
	studies := study.Analyse(runs, options.Goal)
	detailed, err := chooseRuns(runs, studies, options.Runs)
	if err != nil {
		return "", err
	}
	if err := study.LoadDetails(detailed); err != nil {
		return "", err
	}

	path, folder := filepath.Join(dirs[0], PageFile), filepath.Join(dirs[0], Folder)
	earlier := linkedFigures(path)
	if err := study.WriteTables(folder, studies); err != nil {
		return "", err
	}
	p, err := newPage(runs, studies, detailed, options)
	if err != nil {
		return "", err
	}
	if options.Perfetto {
		if err := p.exportTraces(folder); err != nil {
			return "", err
		}
	}
	if err := p.drawFigures(folder, options); err != nil {
		return "", err
	}
	if err := results.WriteFile(path, p.write); err != nil {
		return "", err
	}
	current := linkedFigures(path)
	for _, name := range earlier {
		if !slices.Contains(current, name) {
			_ = os.Remove(filepath.Join(folder, name)) // It may have been moved into a paper.
		}
	}
	return path, nil
}

// linkedFigures names the figure files of the page at path, if there is one.
// Those are the only files that a later report may delete as stale.
func linkedFigures(path string) []string {
	page, _ := os.ReadFile(path)
	var names []string
	for _, match := range regexp.MustCompile(`href="`+Folder+`/([a-z0-9_-]+\.(?:svg|pdf))"`).FindAllSubmatch(page, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
