package reproduce

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	html "html/template"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"github.com/gcrig/gcrig/experiments/report"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

var (
	//go:embed page.html
	pageLayout string
	//go:embed index.md.tmpl
	indexLayout string
)

// claimRow is a row of claims.csv.
type claimRow struct {
	Paper       string               `csv:"paper"`
	Claim       string               `csv:"claim"`
	Published   string               `csv:"published"`
	Measured    results.Opt[float64] `csv:"measured"`
	Clock       results.Clock        `csv:"clock"`
	Verdict     Verdict              `csv:"verdict"`
	Low         results.Opt[float64] `csv:"low"`
	High        results.Opt[float64] `csv:"high"`
	Criterion   string               `csv:"criterion"`
	Repetitions int                  `csv:"repetitions"`
	Ours        string               `csv:"ours"`
	Remark      string               `csv:"remark"`
}

// Summary is the outcomes of one command.
type Summary struct {
	Seed     uint64
	Outcomes []*Outcome
}

// Write writes claims.csv, and the same findings as a page and as Markdown.
func (s Summary) Write(dir string) error {
	var rows []claimRow
	for _, o := range s.Outcomes {
		for _, f := range o.Findings {
			row := claimRow{
				Paper: o.Name, Claim: f.Name, Published: oneLine(f.Published), Clock: f.formula.Clock(), Verdict: f.Verdict,
				Criterion: f.Criterion(), Repetitions: f.formula.Repetitions(), Ours: oneLine(f.Ours), Remark: f.Remark(),
			}
			if f.Missing == nil {
				row.Measured, row.Low, row.High = cellsOf(f.Measured)
			}
			rows = append(rows, row)
		}
	}
	if err := writeTable(filepath.Join(dir, ClaimsFile), rows); err != nil {
		return err
	}
	// The layouts are parsed here rather than at start-up, which every run would pay for.
	page := html.Must(html.New("").Funcs(html.FuncMap{"style": report.Style, "image": image}).Parse(pageLayout))
	index := template.Must(template.New("").Funcs(template.FuncMap{"text": markdown}).Parse(indexLayout))
	if err := results.WriteFile(filepath.Join(dir, IndexFile), func(w io.Writer) error { return index.Execute(w, s) }); err != nil {
		return err
	}
	return results.WriteFile(filepath.Join(dir, PageFile), func(w io.Writer) error { return page.Execute(w, s) })
}

func writeTable[Row claimRow | pointRow](path string, rows []Row) error {
	return results.WriteFile(path, func(w io.Writer) error { return results.EncodeTable(w, rows) })
}

// Count returns how many of o's claims have a verdict.
func (o *Outcome) Count(v Verdict) (n int) {
	for _, f := range o.Findings {
		if f.Verdict == v {
			n++
		}
	}
	return n
}

// Tally counts all the verdicts, in words.
func (s Summary) Tally() string {
	var holds, differs, inconclusive int
	for _, o := range s.Outcomes {
		holds, differs, inconclusive = holds+o.Count(Holds), differs+o.Count(Differs), inconclusive+o.Count(Inconclusive)
	}
	return fmt.Sprintf("%s: %d, %s: %d, %s: %d", Holds, holds, Differs, differs, Inconclusive, inconclusive)
}

// Result gives the measurement and its interval, and says if it comes from a simulation.
func (f Finding) Result() string {
	if f.Missing != nil {
		return "no value"
	}
	text := short(f.Measured.Value)
	if low, high := short(f.Measured.Low), short(f.Measured.High); f.Measured.Bounded() && low != high {
		text += " (" + low + " to " + high + ")"
	}
	if f.formula.Clock() == results.ClockSim {
		text += ", simulated"
	}
	return text
}

// Remark says why a claim does not hold, as far as that is known.
func (f Finding) Remark() string {
	switch {
	case f.Missing != nil:
		return f.Missing.Error()
	case !f.Measured.Bounded():
		return "one repetition gives no interval"
	case f.Verdict == Holds:
		return ""
	}
	return oneLine(f.Why)
}

func significant(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

func short(x float64) string {
	if x != 0 && math.Abs(x) < 1e-4 {
		return strconv.FormatFloat(x, 'g', 2, 64)
	}
	return strconv.FormatFloat(significant(x, 3), 'f', -1, 64)
}

// rounded drops the last digits, which differ between processors.
func rounded(x float64) float64 { return significant(x, 6) }

func cellsOf(e stats.Estimate) (mean, low, high results.Opt[float64]) {
	return results.Known(rounded(e.Value)), results.KnownIf(rounded(e.Low), e.Bounded()), results.KnownIf(rounded(e.High), e.Bounded())
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// markdown keeps text from being taken for markup.
func markdown(text string) string {
	var escaped strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&#~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// image puts a figure in the page, so that the page can be sent on its own.
func image(svg []byte) html.URL {
	return html.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
}
