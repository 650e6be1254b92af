// Package figure draws the report's kinds of figure with gonum/plot, as SVG
// and PDF. A figure's size and cost do not grow with the number of pauses.
package figure

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Lengths, in points. A column is that of a two-column paper.
const (
	columnWidth = 250
	pageWidth   = 520
	plotHeight  = 165
	margin      = 5
	fontSize    = 8
	lineHeight  = 11
	swatchWidth = 18
)

// Figure is a title, panels one above another, a legend and notes.
type Figure struct {
	title  string
	width  vg.Length
	panels []panel
	legend []legendEntry
	notes  []string
}

type panel struct {
	plot   *plot.Plot
	height vg.Length
}

type legendEntry struct {
	label  string
	swatch plot.Thumbnailer
}

// Wide reports whether f spans a page rather than a column.
func (f *Figure) Wide() bool { return f.width > columnWidth }

// Title returns f's title in full.
func (f *Figure) Title() string { return f.title }

// Note adds text under the legend, for what a reader must know even
// when the figure is taken out of its report.
func (f *Figure) Note(note string) {
	const maxLines = 3 // The last is cut to fit.
	lines := []string{""}
	for word := range strings.FieldsSeq(printable(note)) {
		last := len(lines) - 1
		if len(lines) < maxLines && lines[last] != "" && textStyle().Width(lines[last]+word) > f.width-3*margin {
			lines, last = append(lines, ""), last+1
		}
		lines[last] += word + " "
	}
	for _, line := range lines {
		f.notes = append(f.notes, strings.TrimSpace(line))
	}
}

func (f *Figure) height() vg.Length {
	_, rows := f.legendGrid()
	height := 2*margin + lineHeight*vg.Length(1+rows+len(f.notes)) + 2*margin
	for _, p := range f.panels {
		height += p.height
	}
	return height
}

func (f *Figure) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -2*margin, margin, -margin)
	c.FillText(textStyle(), vg.Point{X: c.Min.X, Y: c.Max.Y - lineHeight/2}, fit(f.title, c.Size().X))
	c.Max.Y -= lineHeight + margin

	var gutter vg.Length // Panels share the widest, so that their x axes line up.
	gutterOf := func(p panel) vg.Length { return p.plot.DataCanvas(c).Min.X - c.Min.X }
	if len(f.panels) > 1 {
		for _, p := range f.panels {
			gutter = max(gutter, gutterOf(p))
		}
	}
	for _, p := range f.panels {
		area := draw.Crop(c, 0, 0, c.Size().Y-p.height, 0)
		if gutter > 0 {
			area.Min.X += gutter - gutterOf(p)
		}
		p.plot.Draw(area)
		c.Max.Y -= p.height
	}
	f.drawLegend(c)
	for i, note := range f.notes {
		c.FillText(textStyle(), vg.Point{X: c.Min.X, Y: c.Min.Y + lineHeight*(vg.Length(len(f.notes)-i)-0.5)}, fit(note, c.Size().X))
	}
}

func (f *Figure) legendGrid() (columns, rows int) {
	var widest vg.Length
	for _, entry := range f.legend {
		widest = max(widest, textStyle().Width(printable(entry.label)))
	}
	columns = max(1, int((f.width-3*margin)/(widest+swatchWidth+2*margin)))
	return columns, (len(f.legend) + columns - 1) / columns
}

func (f *Figure) drawLegend(c draw.Canvas) {
	columns, _ := f.legendGrid()
	width := c.Size().X / vg.Length(columns)
	for i, entry := range f.legend {
		x, y := c.Min.X+width*vg.Length(i%columns), c.Max.Y-lineHeight*(vg.Length(i/columns)+0.75)
		entry.swatch.Thumbnail(&draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
			Min: vg.Point{X: x, Y: y - 3}, Max: vg.Point{X: x + swatchWidth, Y: y + 3},
		}})
		c.FillText(textStyle(), vg.Point{X: x + swatchWidth + margin, Y: y + 1}, fit(entry.label, width-swatchWidth-margin))
	}
}

// textStyle is the only one, since each further font or size slows a PDF.
func textStyle() text.Style {
	return text.Style{
		Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize},
		YAlign: draw.YCenter, Handler: plot.DefaultTextHandler,
	}
}

// printable makes one line that XML can hold.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, s)
}

// fit cuts the middle out of text that is wider than width.
func fit(s string, width vg.Length) string {
	s = printable(s)
	runes := []rune(s)
	for keep := min(len(runes)/2, int(width)/4); keep > 0 && textStyle().Width(s) > width; keep-- {
		s = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return s
}
