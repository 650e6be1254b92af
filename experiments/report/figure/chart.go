package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gcrig/gcrig/experiments/stats"
)

// Point is a value of y, with its interval, at x.
type Point struct {
	X float64
	Y stats.Estimate
}

// Exact returns a point that has no interval.
func Exact(x, y float64) Point { return Point{x, stats.Estimate{Value: y, Low: y, High: y}} }

// Series is one entry of a legend and its points, in order of x for a line.
type Series struct {
	Label  string
	Style  Style
	Points []Point
}

// Chart is series on a pair of axes. Its methods draw it in different ways,
// and return nil if it has no point to show. A log axis shows only positive values.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Lines joins each series' points, with markers and error bars.
func (ch Chart) Lines() *Figure {
	return ch.figure(func(s Series) painter {
		return func(c draw.Canvas, toX, toY func(float64) vg.Length) {
			s.drawLine(c, toX, toY)
			s.drawMarkers(c, toX, toY, 1)
			s.drawIntervals(c, toX, toY, s.Style.Colour)
		}
	}, true)
}

// Curves joins each series' points, where they are too many for error bars.
func (ch Chart) Curves() *Figure {
	return ch.figure(func(s Series) painter {
		return func(c draw.Canvas, toX, toY func(float64) vg.Length) {
			s.drawLine(c, toX, toY)
			s.drawMarkers(c, toX, toY, 1+len(s.Points)/6)
		}
	}, false)
}

// Agreement scatters points about the line y = x, on linear axes. Of a series'
// points that would cover each other it draws one, so every outlier shows.
func (ch Chart) Agreement() *Figure {
	ch.X.Log, ch.Y.Log = false, false
	f := ch.figure(func(s Series) painter {
		return func(c draw.Canvas, toX, toY func(float64) vg.Length) {
			const radius = 1.3
			taken := map[[2]int]bool{}
			var markers vg.Path
			for _, p := range s.Points {
				x, y := toX(p.X), toY(p.Y.Value)
				if cell := [2]int{int(x / (2 * radius)), int(y / (2 * radius))}; !taken[cell] {
					taken[cell] = true
					s.Style.mark(&markers, x, y, radius)
				}
			}
			fill(c, s.Style.Colour, markers)
		}
	}, false)
	if f == nil {
		return nil
	}
	p := f.panels[0].plot
	both := span{min(p.X.Min, p.Y.Min), max(p.X.Max, p.Y.Max), true}
	ch.X.apply(&p.X, both)
	ch.Y.apply(&p.Y, both)
	p.Add(painter(func(c draw.Canvas, toX, toY func(float64) vg.Length) {
		c.StrokeLine2(draw.LineStyle{Color: color.Black, Width: 0.5}, toX(both.low), toY(both.low), toX(both.high), toY(both.high))
	}))
	return f
}

// Bars draws a group of bars for each of the named categories, with error
// bars. A point's X is the index of its category.
func (ch Chart) Bars(categories ...string) *Figure {
	ch.X.Ticks = []plot.Tick{{Value: -0.5}}
	for i, name := range categories {
		ch.X.Ticks = append(ch.X.Ticks, plot.Tick{Value: float64(i), Label: fit(name, (columnWidth-50)/vg.Length(len(categories)))})
	}
	ch.X.Ticks = append(ch.X.Ticks, plot.Tick{Value: float64(len(categories)) - 0.5})
	width := 0.8 / float64(len(ch.Series))
	ch.Series = slices.Clone(ch.Series)
	for i := range ch.Series {
		points := slices.Clone(ch.Series[i].Points)
		for j := range points {
			points[j].X += width*(float64(i)+0.5) - 0.4
		}
		ch.Series[i].Points = points
	}
	return ch.figure(func(s Series) painter {
		return func(c draw.Canvas, toX, toY func(float64) vg.Length) {
			base := c.Min.Y
			if !ch.Y.Log {
				base = toY(ch.Y.From)
			}
			var bars, markers vg.Path
			for _, p := range s.Points {
				segment(&bars, toX(p.X), base, toX(p.X), toY(p.Y.Value))
				s.Style.mark(&markers, toX(p.X), base+2*markerRadius, markerRadius) // Variants share a colour.
			}
			stroke(c, draw.LineStyle{Color: s.Style.Colour, Width: min(0.85*(toX(width)-toX(0)), 30)}, bars)
			fill(c, color.White, markers)
			s.drawIntervals(c, toX, toY, color.Black)
		}
	}, true)
}

func (ch Chart) figure(paint func(Series) painter, intervals bool) *Figure {
	f := &Figure{title: ch.Title, width: columnWidth}
	var xs, ys span
	var painters []plot.Plotter
	for _, s := range ch.Series {
		s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(p Point) bool {
			return ch.X.Log && p.X <= 0 || ch.Y.Log && p.Y.Value <= 0 || math.IsInf(p.X, 0)
		})
		for _, p := range s.Points {
			xs.add(p.X)
			ys.add(p.Y.Value)
			if intervals && p.Y.Bounded() {
				ys.add(p.Y.High)
			}
		}
		if len(s.Points) > 0 {
			painters, f.legend = append(painters, paint(s)), append(f.legend, legendEntry{s.Label, s.Style})
		}
	}
	if len(painters) == 0 {
		return nil
	}
	xs, ys = ch.X.padded(xs), ch.Y.padded(ys)
	p := newPlot(ch.X, ch.Y, xs, ys)
	p.Add(painters...)
	f.panels = []panel{{p, plotHeight}}
	return f
}

func (s Series) drawLine(c draw.Canvas, toX, toY func(float64) vg.Length) {
	line := make([]vg.Point, len(s.Points))
	for i, p := range s.Points {
		line[i] = vg.Point{X: toX(p.X), Y: toY(p.Y.Value)}
	}
	c.StrokeLines(s.Style.line(), line)
}

func (s Series) drawMarkers(c draw.Canvas, toX, toY func(float64) vg.Length, every int) {
	var markers vg.Path
	for i := len(s.Points) - 1; i >= 0; i -= every {
		s.Style.mark(&markers, toX(s.Points[i].X), toY(s.Points[i].Y.Value), markerRadius)
	}
	fill(c, s.Style.Colour, markers)
}

// drawIntervals lets an interval that reaches past the axis run to its end.
func (s Series) drawIntervals(c draw.Canvas, toX, toY func(float64) vg.Length, colour color.Color) {
	var bars vg.Path
	for _, p := range s.Points {
		if !p.Y.Bounded() {
			continue
		}
		x, low, high := toX(p.X), c.Min.Y, toY(p.Y.High)
		if p.Y.Low > 0 {
			low = max(low, toY(p.Y.Low))
		}
		if high-low > hairline {
			segment(&bars, x, low, x, high)
		}
	}
	stroke(c, draw.LineStyle{Color: colour, Width: 0.6}, bars)
}
