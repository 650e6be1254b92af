package report

import (
	"bytes"
	"html/template"
	"path/filepath"
	"slices"

	"github.com/gcrig/gcrig/experiments/report/figure"
)

// figureBudget bounds the bytes of all figures and region maps, in the page and beside it.
// More would make a large sweep's page slow to open and to send.
const figureBudget = 6_000_000

// priority orders figures for when the budget cannot hold them all.
type priority int

const (
	requested  priority = iota // Runs that the user named, or all of a few.
	headline                   // Time against heap size.
	overview                   // The other figures across heap sizes, and pause percentiles.
	mappedRun                  // Typical runs that have a region map.
	middleHeap                 // Distributions at a study's middle heap size.
	typicalRun
	otherHeap
)

// picture is a figure's place in the page.
type picture struct {
	Stem     string // Of its files.
	priority priority
	figure   func() *figure.Figure // Nil if there is nothing to show.
	notes    []string

	// Set once it is drawn.
	Title string
	Wide  bool
	SVG   template.HTML
}

// gallery is a row of pictures under a heading.
type gallery struct {
	Heading  string
	Pictures []*picture
}

// Drawn returns the pictures that had data and fitted the budget.
func (g gallery) Drawn() []*picture {
	return slices.DeleteFunc(slices.Clone(g.Pictures), func(p *picture) bool { return p.SVG == "" })
}

// drawFigures draws and saves the page's pictures, the most wanted first.
func (p *page) drawFigures(folder string, options Options) error {
	var pictures []*picture
	for _, s := range p.Studies {
		for _, g := range s.Galleries {
			pictures = append(pictures, g.Pictures...)
		}
	}
	spent := 0
	for _, d := range p.Details {
		if d.RegionMap != nil {
			spent += len(d.RegionMap.Data)
		}
		pictures = append(pictures, d.Gallery.Pictures...)
	}
	slices.SortStableFunc(pictures, func(a, b *picture) int { return int(a.priority - b.priority) })
	for _, pic := range pictures {
		if spent > figureBudget && !options.AllFigures {
			p.Abridged = true
			break
		}
		size, err := pic.draw(folder)
		if err != nil {
			return err
		}
		spent += size
	}
	return nil
}

func (p *picture) draw(folder string) (size int, err error) {
	f := p.figure()
	if f == nil {
		return 0, nil
	}
	for _, note := range p.notes {
		f.Note(note)
	}
	files, err := f.Render()
	if err != nil {
		return 0, err
	}
	_, element, _ := bytes.Cut(files.SVG, []byte("?>")) // Past the XML declaration. Its text is already escaped.
	p.Title, p.Wide, p.SVG = f.Title(), f.Wide(), template.HTML(element)
	return len(element) + len(files.SVG) + len(files.PDF), files.Save(filepath.Join(folder, p.Stem))
}
