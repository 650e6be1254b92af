package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/gcrig/gcrig/experiments/report/figure"
	"github.com/gcrig/gcrig/experiments/report/perfetto"
	"github.com/gcrig/gcrig/experiments/report/study"
	"github.com/gcrig/gcrig/experiments/results"
)

// maxTypicalRuns is how many runs a page shows in detail without being asked.
const maxTypicalRuns = 12

// chooseRuns returns the runs to show in detail: those with the given run_ids
// or, with none given, all of a few, or typical ones of many.
func chooseRuns(runs []*study.Run, studies []*study.Study, ids []int) ([]*study.Run, error) {
	for _, id := range ids {
		if !slices.ContainsFunc(runs, func(r *study.Run) bool { return r.RunID == id }) {
			return nil, fmt.Errorf("no run has run_id %d in %s", id, results.RunsFile)
		}
	}
	switch {
	case len(ids) > 0:
		return slices.DeleteFunc(slices.Clone(runs), func(r *study.Run) bool { return !slices.Contains(ids, r.RunID) }), nil
	case len(runs) <= maxTypicalRuns:
		return runs, nil
	}
	var typical []*study.Run
	for _, s := range studies {
		for _, c := range s.Heaps[middleHeapOf(s)].Configs {
			if (c.Variant == 0 || s.Logs) && len(c.Counted) > 0 {
				byWall := slices.SortedStableFunc(slices.Values(c.Counted), func(a, b *study.Run) int { return cmp.Compare(a.Wall.Or(0), b.Wall.Or(0)) })
				typical = append(typical, byWall[len(byWall)/2])
			}
		}
	}
	return typical[:min(len(typical), maxTypicalRuns)], nil
}

// detail is the part of the page about one run.
type detail struct {
	Run       *study.Run
	Title     string
	Stem      string
	Gallery   gallery
	RegionMap *regionMap // Nil without regions.
	Trace     bool       // It was exported for Perfetto.
}

// newDetail spends at most mapBytes on the run's region map.
func newDetail(r *study.Run, rank priority, mapBytes int) (*detail, error) {
	d := &detail{Run: r, Title: r.Config.Label, Stem: fmt.Sprintf("run-%d", r.RunID)}
	if s := r.Config.Study; !s.Logs {
		d.Title += " on " + s.Name
	}
	if r.HeapBytes.IsKnown() {
		d.Title += ", " + heapName(r.HeapBytes)
	}
	if d.Title += ": " + r.Name(); r.FolderIndex > 0 {
		d.Stem += fmt.Sprintf("-of-folder-%d", r.FolderIndex+1)
	}
	notes := conditionNotes([]*study.Config{r.Config})
	if !r.OK() {
		notes = append(notes, "The run failed: "+string(r.Status))
	}
	if !r.Whole() {
		notes = append(notes, "The tables do not have the pauses or stalls that runs.csv counts.")
	}
	if len(r.Rows.Regions) > 0 {
		rank = min(rank, mappedRun)
	}
	add := func(name string, draw func() *figure.Figure) {
		d.Gallery.Pictures = append(d.Gallery.Pictures, &picture{Stem: d.Stem + "-" + name, priority: rank, notes: notes, figure: draw})
	}
	add("timeline", func() *figure.Figure { return figure.Timeline(d.Title, unitOf(r.Clock), r.Rows) })
	if len(r.Rows.Regions) == 0 {
		return d, nil
	}
	snapshots := snapshotsOf(r.Rows.Regions)
	const columns = 120
	shown := thin(snapshots, columns)
	add("regions", func() *figure.Figure {
		return figure.RegionHistory(fmt.Sprintf("Regions in %d of %d snapshots: %s", len(shown), len(snapshots), d.Title), shown)
	})
	var err error
	d.RegionMap, err = newRegionMap(r, snapshots, mapBytes)
	return d, err
}

func (p *page) exportTraces(folder string) error {
	for _, d := range p.Details {
		name := d.Title
		if d.Run.Clock == results.ClockSim {
			name = "Simulated times: " + name
		}
		err := results.WriteFile(filepath.Join(folder, d.Stem+"-trace.json"), func(w io.Writer) error { return perfetto.Write(w, name, d.Run.Rows) })
		if err != nil {
			return err
		}
		d.Trace = true
	}
	return nil
}
