package reproduce

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/experiments/report/figure"
	"github.com/gcrig/gcrig/experiments/reproduce/formula"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// Chart is a figure of a paper's: each series has a point for each value of one setting.
type Chart struct {
	Name   string      `toml:"name"`
	Title  string      `toml:"title"`
	Where  string      `toml:"where"`
	Across string      `toml:"across"`
	X      string      `toml:"x"` // With none, the chart is bars.
	Y      string      `toml:"y"`
	By     string      `toml:"by"`     // The setting whose values each have a series of Y.
	Series [][2]string `toml:"series"` // Or else labels, each with its formula.
	XLabel string      `toml:"x_label"`
	YLabel string      `toml:"y_label"`
	Log    string      `toml:"log"`

	labels, categories []string
	points             []point
}

type point struct {
	series, category int
	x, y             formula.Formula
}

func (c *Chart) compile(compiler *formula.Compiler) error {
	switch {
	case c.Title == "" || c.Across == "" || c.YLabel == "":
		return errors.New("it needs title, across and y_label")
	case (c.Y == "") == (len(c.Series) == 0) || (c.Y == "") != (c.By == ""):
		return errors.New("it needs y and by, or else series")
	case !slices.Contains([]string{"", "x", "y", "xy"}, c.Log) || c.X == "" && strings.Contains(c.Log, "x"):
		return errors.New(`log is "y", or with an x it may be "x" or "xy"`)
	}
	where, err := compiler.Select(nil, c.Where)
	if err != nil {
		return err
	}
	c.labels, c.points = nil, nil
	if c.categories, err = compiler.Values(where, c.Across); err != nil {
		return err
	}
	for _, s := range c.Series {
		if err := c.addSeries(compiler, s[0], s[1], where); err != nil {
			return err
		}
	}
	if c.By == "" {
		return nil
	}
	values, err := compiler.Values(where, c.By)
	for i := 0; i < len(values) && err == nil; i++ {
		err = c.addSeries(compiler, values[i], c.Y, where.With(c.By, values[i]))
	}
	return err
}

func (c *Chart) addSeries(compiler *formula.Compiler, label, y string, where formula.Selection) error {
	own, err := compiler.Values(where, c.Across)
	if err != nil {
		return err
	}
	for _, value := range own {
		p, at := point{series: len(c.labels), category: slices.Index(c.categories, value)}, where.With(c.Across, value)
		if p.y, err = compiler.Compile(y, at); err == nil && c.X != "" {
			p.x, err = compiler.Compile(c.X, at)
		}
		if err != nil {
			return err
		}
		c.points = append(c.points, p)
	}
	c.labels = append(c.labels, label)
	return nil
}

// pointRow is a row of a figure's table.
type pointRow struct {
	Series  string               `csv:"series"`
	At      string               `csv:"at"`
	X       results.Opt[float64] `csv:"x"`
	Mean    results.Opt[float64] `csv:"mean"`
	Low     results.Opt[float64] `csv:"low"`
	High    results.Opt[float64] `csv:"high"`
	Clock   results.Clock        `csv:"clock"`
	Missing string               `csv:"missing"`
}

// draw returns the figure, which is nil if it has no point, and its table.
func (c *Chart) draw(source formula.Source, styles []figure.Style) (drawn *figure.Figure, rows []pointRow) {
	chart := figure.Chart{
		Title: c.Title,
		X:     figure.Axis{Label: c.XLabel, Log: strings.Contains(c.Log, "x")},
		Y:     figure.Axis{Label: c.YLabel, Log: strings.Contains(c.Log, "y")},
	}
	for i, label := range c.labels {
		chart.Series = append(chart.Series, figure.Series{Label: label, Style: styles[i]})
	}
	simulated, missing := false, 0
	for _, p := range c.points {
		row := pointRow{Series: c.labels[p.series], At: c.categories[p.category], Clock: p.y.Clock()}
		x := stats.Estimate{Value: float64(p.category)}
		y, err := p.y.Estimate(source)
		if c.X != "" && err == nil {
			x, err = p.x.Estimate(source)
			row.X = results.KnownIf(rounded(x.Value), err == nil)
		}
		if err != nil {
			row.Missing, missing = err.Error(), missing+1
		} else {
			row.Mean, row.Low, row.High = cellsOf(y)
			series := &chart.Series[p.series]
			series.Points = append(series.Points, figure.Point{X: x.Value, Y: y})
		}
		rows, simulated = append(rows, row), simulated || row.Clock == results.ClockSim
	}
	for _, series := range chart.Series {
		slices.SortStableFunc(series.Points, func(a, b figure.Point) int { return cmp.Compare(a.X, b.X) })
	}
	if drawn = chart.Lines(); c.X == "" {
		drawn = chart.Bars(c.categories...)
	}
	if drawn != nil && simulated {
		drawn.Note("Simulated clock.")
	}
	if drawn != nil && missing > 0 {
		drawn.Note(fmt.Sprintf("Left out, for a failed run or no value: %d of %d points.", missing, len(rows)))
	}
	return drawn, rows
}

// stylesOf keeps a collector's colour if every label begins with a collector's name. Otherwise it takes colours in turn.
func stylesOf(labels, collectors []string) (styles []figure.Style) {
	variants := map[string]int{}
	for _, label := range labels {
		name, _, _ := strings.Cut(label, " ")
		if !slices.Contains(collectors, name) {
			break
		}
		styles = append(styles, figure.StyleOf(name, variants[name]))
		variants[name]++
	}
	if len(styles) == len(labels) {
		return styles
	}
	distinct := []string{"g1", "serial", "cms", "zgc", "immix", "parallel", "marksweep", "markcompact"}
	styles = nil
	for i := range labels {
		styles = append(styles, figure.StyleOf(distinct[i%len(distinct)], i/len(distinct)))
	}
	return styles
}
