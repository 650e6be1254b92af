package figure

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axis describes one axis. Its range is widened to hold the data and its own ticks.
type Axis struct {
	Label string // With the unit.
	Log   bool
	From  float64 // Where a linear axis starts, unless the data go lower.
	Tight bool    // A linear axis spans only the data.
	Ticks []Tick  // Fixed ticks, in order; otherwise round numbers.
}

// Tick is a value on an axis and its label.
type Tick = plot.Tick

// span is a range of values. The zero span is empty.
type span struct {
	low, high float64
	filled    bool
}

func (s *span) add(v float64) {
	if !s.filled {
		*s = span{v, v, true}
	}
	s.low, s.high = min(s.low, v), max(s.high, v)
}

// padded keeps markers off the ends of a tight axis.
func (a Axis) padded(data span) span {
	if pad := (data.high - data.low) / 20; a.Tight && !a.Log {
		data.low, data.high = data.low-pad, data.high+pad
	}
	return data
}

func newPlot(x, y Axis, xs, ys span) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x.apply(&p.X, xs)
	y.apply(&p.Y, ys)
	p.Add(grid{})
	return p
}

func (a Axis) apply(axis *plot.Axis, data span) {
	ticks := a.Ticks
	switch {
	case ticks != nil:
		data.add(ticks[0].Value)
		data.add(ticks[len(ticks)-1].Value)
	case a.Log:
		ticks = logTicks(data)
		data = span{ticks[0].Value, ticks[len(ticks)-1].Value, true}
	case a.Tight:
		ticks, data = linearTicks(data, false)
	default:
		data.add(a.From)
		ticks, data = linearTicks(data, true)
	}
	if a.Log {
		axis.Scale, ticks = exponents{}, slices.Clone(ticks)
		data.low, data.high = math.Log10(data.low), math.Log10(data.high)
		for i := range ticks {
			ticks[i].Value = math.Log10(ticks[i].Value)
		}
	}
	axis.Min, axis.Max, axis.Tick.Marker = data.low, data.high, plot.ConstantTicks(ticks)
	axis.Label.Text, axis.Label.Padding, axis.Padding = a.Label, 3, 0
	axis.Label.TextStyle.Font, axis.Tick.Label.Font = textStyle().Font, textStyle().Font
	axis.Tick.Length, axis.Tick.Width, axis.Width = 3, 0.4, 0.4
}

// exponents marks an axis whose values are logarithms. With plot.LogScale, the
// library makes room for the axis label at the wrong height, and shrinks the plot.
type exponents struct{ plot.LinearScale }

func fromData(axis *plot.Axis, toCanvas func(float64) vg.Length) func(float64) vg.Length {
	if _, log := axis.Scale.(exponents); log {
		return func(v float64) vg.Length { return toCanvas(math.Log10(v)) }
	}
	return toCanvas
}

// linearTicks steps by 1, 2 or 5 times a power of ten. If outward, it widens
// the range to end on ticks.
func linearTicks(data span, outward bool) ([]plot.Tick, span) {
	if least := max(1e-6*math.Abs(data.high), 1e-6); data.high-data.low < least {
		data.high = data.low + max(least, 1)
	}
	rough := (data.high - data.low) / 6
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{2, 2.5, 2} {
		if step < rough {
			step *= factor
		}
	}
	if outward {
		data.low, data.high = step*math.Floor(data.low/step), step*math.Ceil(data.high/step)
	}
	var ticks []plot.Tick
	for i := math.Ceil(data.low/step - 1e-9); i <= data.high/step+1e-9; i++ {
		ticks = append(ticks, plot.Tick{Value: i * step, Label: plain(i * step)})
	}
	return ticks, data
}

// logTicks labels 1, 2 and 5 over a short range, and decades over a long one.
// The first and last enclose the data, which must be positive.
func logTicks(data span) []plot.Tick {
	var ticks []plot.Tick
	short := data.high/data.low < 100
	for decade := math.Floor(math.Log10(data.low)); ; decade++ {
		for _, digit := range []float64{1, 2, 5} {
			tick := plot.Tick{Value: digit * math.Pow(10, decade)}
			if short || digit == 1 {
				tick.Label = plain(tick.Value)
			}
			if tick.Value <= data.low {
				ticks = ticks[:0]
			}
			if ticks = append(ticks, tick); tick.Value >= data.high && len(ticks) > 1 {
				return ticks
			}
		}
	}
}

// plain prints a round number without its floating-point dust or an exponent.
func plain(v float64) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 10, 64), 64)
	return strconv.FormatFloat(v+0, 'f', -1, 64)
}

// grid draws a faint line at each labelled tick.
type grid struct{}

func (grid) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	var path vg.Path
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		if !tick.IsMinor() {
			segment(&path, toX(tick.Value), c.Min.Y, toX(tick.Value), c.Max.Y)
		}
	}
	for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		if !tick.IsMinor() {
			segment(&path, c.Min.X, toY(tick.Value), c.Max.X, toY(tick.Value))
		}
	}
	stroke(c, draw.LineStyle{Color: color.Gray{0xe4}, Width: 0.4}, path)
}

// painter draws with functions from data to canvas coordinates.
type painter func(c draw.Canvas, toX, toY func(float64) vg.Length)

func (paint painter) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	paint(c, fromData(&p.X, toX), fromData(&p.Y, toY))
}

func segment(path *vg.Path, x0, y0, x1, y1 vg.Length) {
	path.Move(vg.Point{X: x0, Y: y0})
	path.Line(vg.Point{X: x1, Y: y1})
}

func stroke(c draw.Canvas, style draw.LineStyle, path vg.Path) {
	if len(path) > 0 {
		c.SetLineStyle(style)
		c.Stroke(path)
	}
}

func fill(c draw.Canvas, colour color.Color, path vg.Path) {
	if len(path) > 0 {
		c.SetColor(colour)
		c.Fill(path)
	}
}
