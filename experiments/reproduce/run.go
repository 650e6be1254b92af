package reproduce

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gcrig/gcrig/experiments/reproduce/formula"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep"
)

// What a reproduction writes.
const (
	ClaimsFile = "claims.csv"
	PageFile   = "report.html"
	IndexFile  = "README.md"
	Figures    = "figures"
	sweeps     = "sweeps" // A results folder for each paper.
)

// Folder makes the folder for some papers, and returns its path. It accepts one in which
// they, or some of them, were begun: the summary that is written again then loses nothing.
func Folder(dir string, papers []*Paper) (string, error) {
	names := map[string]bool{}
	for _, p := range papers {
		if names[p.Name] {
			return "", fmt.Errorf("two of the papers are called %s", p.Name)
		}
		names[p.Name] = true
	}
	begun, _ := os.ReadDir(filepath.Join(dir, sweeps)) // Create says what is wrong with dir.
	if dir == "" || len(begun) == 0 {
		return results.Create(dir, "reproduce")
	}
	for _, entry := range begun {
		if entry.IsDir() && !names[entry.Name()] {
			return "", fmt.Errorf("%s also holds %s, and results are never overwritten: name that paper too, or choose a new folder", dir, entry.Name())
		}
	}
	return dir, nil
}

// Outcome is a paper and what its runs gave.
type Outcome struct {
	*Paper
	Findings []Finding
	Drawn    []Drawing
	Manifest results.Manifest
	// Bug is a crash, or a failed check in a run with no planted fault.
	Bug error
}

// Run does the runs of a prepared paper that the folder lacks, judges its claims and writes its figures.
func (p *Paper) Run(ctx context.Context, options sweep.Options) (*Outcome, error) {
	dir := options.Dir
	options.Dir = filepath.Join(dir, sweeps, p.Name)
	if _, err := p.sweep.Execute(ctx, options); err != nil {
		return nil, err
	}
	set, err := results.Read(options.Dir)
	if err != nil {
		return nil, err
	}
	o, source := &Outcome{Paper: p, Manifest: set.Manifest}, formula.From(set)
	o.Bug = p.sweep.Check(slices.DeleteFunc(slices.Clone(set.Runs), func(r results.Run) bool { return r.Fault != "" }))
	for _, c := range p.Claims {
		o.Findings = append(o.Findings, c.judge(source))
	}
	return o, o.draw(filepath.Join(dir, Figures), source)
}

// Drawing is a figure that has been written.
type Drawing struct {
	Title string
	Stem  string // Of its SVG, PDF and CSV files, from the reproduction's folder.
	SVG   []byte // Empty if it has no point to show.
}

func (o *Outcome) draw(dir string, source formula.Source) error {
	if err := os.MkdirAll(filepath.Join(dir, o.Name), 0o777); err != nil {
		return err
	}
	var collectors []string
	for _, spec := range o.plan.Known.Collectors {
		collectors = append(collectors, spec.Name)
	}
	for _, c := range o.Charts {
		drawn, rows := c.draw(source, stylesOf(c.labels, collectors))
		stem, drawing := filepath.Join(dir, o.Name, c.Name), Drawing{Title: c.Title, Stem: Figures + "/" + o.Name + "/" + c.Name}
		if err := writeTable(stem+".csv", rows); err != nil {
			return err
		}
		if drawn != nil {
			files, err := drawn.Render()
			if err == nil {
				err = files.Save(stem)
			}
			if err != nil {
				return err
			}
			drawing.SVG = files.SVG
		}
		o.Drawn = append(o.Drawn, drawing)
	}
	return nil
}
