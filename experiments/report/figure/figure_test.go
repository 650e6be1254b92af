package figure

import (
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
	"pgregory.net/rapid"
)

func TestEachCollectorHasItsOwnColour(t *testing.T) {
	owners := map[Colour]string{}
	for name := range strings.FieldsSeq("serial parallel cms g1 marksweep markcompact semispace refcount immix zgc nogc shenandoah mine") {
		style, variant := StyleOf(name, 0), StyleOf(name, 1)
		if other, taken := owners[style.Colour]; taken || variant.Colour != style.Colour || variant == style {
			t.Errorf("%s has %v and %v, beside %q", name, style, variant, other)
		}
		owners[style.Colour] = name
	}
}

func TestAxesHoldTheirData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var data span
		for _, v := range rapid.SliceOfN(rapid.Float64Range(1e-6, 1e12), 1, 3).Draw(t, "values") {
			data.add(v)
		}
		axis := rapid.SampledFrom([]Axis{{}, {Log: true}, {Tight: true}, {From: 1}}).Draw(t, "axis")
		p := newPlot(axis, Axis{}, data, data)
		painter(func(c draw.Canvas, toX, _ func(float64) vg.Length) {
			if low, high := toX(data.low), toX(data.high); !(c.Min.X-0.01 <= low && low <= high && high <= c.Max.X+0.01) {
				t.Fatalf("%+v is drawn from %v to %v", data, low, high)
			}
		}).Plot(draw.New(vgsvg.New(100, 100)), p)
		if ticks := p.X.Tick.Marker.Ticks(0, 0); len(ticks) < 2 {
			t.Fatalf("%+v has the ticks %v", data, ticks)
		}
	})
}

func TestEachKindOfChartDraws(t *testing.T) {
	bars := func(ch Chart) *Figure { return ch.Bars("first", "second") }
	for name, kind := range map[string]func(Chart) *Figure{"lines": Chart.Lines, "curves": Chart.Curves, "agreement": Chart.Agreement, "bars": bars} {
		chart := Chart{Title: "a < b", Y: Axis{Label: "Time (ms)", Log: true}, Series: []Series{{Label: "empty"}}}
		if kind(chart) != nil {
			t.Errorf("%s: drew a chart with no points", name)
		}
		chart.Series = append(chart.Series, Series{"mine", StyleOf("g1", 0), []Point{Exact(0, 0), Exact(1, 30)}})
		f := kind(chart)
		f.Note(strings.Repeat("wrapped ", 10) + "end")
		files, err := f.Render()
		if err != nil || len(files.PDF) > 25_000 {
			t.Fatalf("%s: %v, with a PDF of %d bytes", name, err, len(files.PDF))
		}
		for part, want := range map[string]bool{
			">a &lt; b<": true, ">Time (ms)<": true, ">mine<": true, "#0072B2": true, "wrapped end<": true, "Arial": true,
			">empty<": false, "NaN": false, "Inf": false, "font-family:": false, "…": false,
		} {
			if strings.Contains(string(files.SVG), part) != want {
				t.Errorf("%s: whether the SVG has %q should be %v", name, part, want)
			}
		}
	}
}
