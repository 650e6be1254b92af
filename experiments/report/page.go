package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/experiments/report/study"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style template.CSS
	//go:embed regionmap.js
	script template.JS
)

// Style returns the style sheet of the report, for other pages to share.
func Style() template.CSS { return style }

// page is what page.html shows.
type page struct {
	Summary  string
	Failed   []*study.Run
	Studies  []section
	Details  []*detail
	Typical  bool         // Details is the report's own choice among more runs.
	Abridged bool         // Some figures did not fit the budget.
	Sources  []*study.Run // One from each folder.
}

// section is the parts of the page about one study.
type section struct {
	*study.Study
	Warnings          []string
	Comparison, Goals table
	Galleries         []gallery
}

// Illustrated reports whether s has more to show than its comparison.
func (s section) Illustrated() bool {
	return len(s.Goals.Groups) > 0 || slices.ContainsFunc(s.Galleries, func(g gallery) bool { return len(g.Drawn()) > 0 })
}

func newPage(runs []*study.Run, studies []*study.Study, detailed []*study.Run, options Options) (*page, error) {
	p := &page{
		Summary: count(len(runs), "run", "runs") + " in " + count(len(studies), "study", "studies"),
		Failed:  slices.DeleteFunc(slices.Clone(runs), (*study.Run).OK),
		Typical: len(options.Runs) == 0 && len(detailed) < len(runs),
		Sources: slices.CompactFunc(slices.Clone(runs), func(a, b *study.Run) bool { return a.FolderIndex == b.FolderIndex }),
	}
	for _, s := range studies {
		p.Studies = append(p.Studies, section{s, warningsOf(s), comparisonOf(s), goalsOf(s), galleriesOf(s)})
	}
	rank, mapped := requested, 0
	if p.Typical {
		rank = typicalRun
	}
	for _, r := range detailed {
		mapped += min(len(r.Rows.Regions), 1)
	}
	mapBytes := mapBudget / max(mapped, 1)
	if options.AllFigures {
		mapBytes = 50 * mapBudget // About the most that a browser opens with ease.
	}
	for _, r := range detailed {
		d, err := newDetail(r, rank, mapBytes)
		if err != nil {
			return nil, err
		}
		p.Details = append(p.Details, d)
	}
	return p, nil
}

// write parses the layout here rather than at start-up, which every run would pay for.
func (p *page) write(w io.Writer) error {
	hash := sha256.Sum256([]byte(script))
	t, err := template.New("page").Funcs(template.FuncMap{
		"style":      Style,
		"script":     func() template.JS { return script },
		"scriptHash": func() string { return base64.StdEncoding.EncodeToString(hash[:]) },
		"folder":     func() string { return Folder },
		"join":       strings.Join,
		"heap":       heapName,
	}).Parse(layout)
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}
