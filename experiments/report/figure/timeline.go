package figure

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gcrig/gcrig/experiments/results"
)

// Limits on what a timeline tells apart.
const (
	maxLanes = 16
	hairline = 0.7 // In points: the least width of a bar, and of a gap.
)

// The usual kinds of pause have the first colours, in every timeline. Others
// take the rest, and share the last.
var (
	usualPauseKinds = [...]string{"young", "mixed", "full", "initial-mark", "remark", "cleanup"}
	pauseColours    = [...]Colour{0x4477aa, 0xee7733, 0x000000, 0x228833, 0xaa3377, 0x66ccee, 0xccbb44, 0x332288, 0xee6677, 0x999999}
)

// Timeline shows one run's occupancy, concurrent phases, stalls and pauses on
// one time axis. unit names milliseconds on the run's clock. It returns nil if
// nothing has a start time.
func Timeline(title, unit string, rows *results.Set) *Figure {
	run := rows.Runs[0]
	pauses := slices.DeleteFunc(slices.Clone(rows.Pauses), func(p results.Pause) bool { return !p.Start.IsKnown() })
	slices.SortStableFunc(pauses, func(a, b results.Pause) int { return cmp.Compare(a.Start.Or(0), b.Start.Or(0)) })
	lanes := lanesOf(rows)
	if len(pauses)+len(lanes) == 0 {
		return nil
	}
	times := span{0, millis(run.Wall.Or(0)), true}
	for _, p := range pauses {
		times.add(interval(p.Start, p.Duration).high)
	}
	for _, l := range lanes {
		for _, busy := range l.busy {
			times.add(busy.high)
		}
	}

	f := &Figure{title: title, width: pageWidth}
	colour := StyleOf(run.Collector, 0).Colour
	f.addOccupancy(times, pauses, run.HeapBytes, colour)
	f.addLanes(times, lanes, colour)
	f.addPauses(times, pauses, unit)
	last := &f.panels[len(f.panels)-1]
	last.plot.X.Label.Text = "Time (" + unit + ")"
	last.height += lineHeight
	return f
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func mebibytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func interval(start results.Opt[time.Duration], duration time.Duration) span {
	return span{millis(start.Or(0)), millis(start.Or(0) + duration), true}
}

func (f *Figure) addPanel(height vg.Length, times span, y Axis, ys span, paint painter) {
	p := newPlot(Axis{Tight: true}, y, times, ys)
	p.Add(paint)
	f.panels = append(f.panels, panel{p, height})
}

func (f *Figure) addOccupancy(times span, pauses []results.Pause, heap results.Opt[int64], colour Colour) {
	var sizes span
	var points [][2]float64
	for _, p := range pauses {
		during := interval(p.Start, p.Duration)
		if before, ok := p.BeforeBytes.Get(); ok {
			points = append(points, [2]float64{during.low, mebibytes(before)})
		}
		if after, ok := p.AfterBytes.Get(); ok {
			points = append(points, [2]float64{during.high, mebibytes(after)})
		}
	}
	for _, p := range points {
		sizes.add(p[1])
	}
	if !sizes.filled {
		return
	}
	limit := draw.LineStyle{Color: Colour(0x777777), Width: 0.6, Dashes: []vg.Length{3, 2}}
	if bytes, ok := heap.Get(); ok {
		sizes.add(mebibytes(bytes))
		f.legend = append(f.legend, legendEntry{"heap size", rule(limit)})
	}
	f.addPanel(100, times, Axis{Label: "Heap in use (MiB)"}, sizes, func(c draw.Canvas, toX, toY func(float64) vg.Length) {
		if bytes, ok := heap.Get(); ok {
			c.StrokeLine2(limit, c.Min.X, toY(mebibytes(bytes)), c.Max.X, toY(mebibytes(bytes)))
		}
		var line []vg.Point
		for rest := points; len(rest) > 0; { // Keep the extremes of each hairline.
			x, low, high, n := toX(rest[0][0]), 0, 0, 1
			for ; n < len(rest) && toX(rest[n][0]) < x+hairline; n++ {
				if rest[n][1] < rest[low][1] {
					low = n
				} else if rest[n][1] > rest[high][1] {
					high = n
				}
			}
			for _, i := range slices.Compact([]int{min(low, high), max(low, high)}) {
				line = append(line, vg.Point{X: toX(rest[i][0]), Y: toY(rest[i][1])})
			}
			rest = rest[n:]
		}
		c.StrokeLines(draw.LineStyle{Color: colour, Width: 0.7}, line)
	})
}

// lane is a row of bars: when one concurrent phase ran, or any mutator stalled.
type lane struct {
	name string
	busy []span
}

func lanesOf(rows *results.Set) []lane {
	var lanes []lane
	add := func(name string, start results.Opt[time.Duration], duration time.Duration) {
		if !start.IsKnown() {
			return
		}
		i := slices.IndexFunc(lanes, func(l lane) bool { return l.name == name })
		if i < 0 && len(lanes) == maxLanes {
			i, lanes[maxLanes-1].name = maxLanes-1, "other phases"
		} else if i < 0 {
			i, lanes = len(lanes), append(lanes, lane{name: name})
		}
		lanes[i].busy = append(lanes[i].busy, interval(start, duration))
	}
	for _, s := range rows.Stalls {
		add("stalls", s.Start, s.Duration)
	}
	for _, p := range rows.Phases {
		if p.Concurrent {
			add(p.Phase, p.Start, p.Duration)
		}
	}
	return lanes
}

func (f *Figure) addLanes(times span, lanes []lane, colour Colour) {
	if len(lanes) == 0 {
		return
	}
	rows := []plot.Tick{{Value: -float64(len(lanes)) + 0.4}}
	for i, l := range slices.Backward(lanes) {
		rows = append(rows, plot.Tick{Value: -float64(i), Label: fit(l.name, 110)})
		slices.SortFunc(l.busy, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	}
	rows = append(rows, plot.Tick{Value: 0.8})
	f.addPanel(vg.Length(len(lanes)+2)*lineHeight, times, Axis{Ticks: rows}, span{}, func(c draw.Canvas, toX, toY func(float64) vg.Length) {
		var bars vg.Path
		for i, l := range lanes {
			y := toY(-float64(i))
			for rest := l.busy; len(rest) > 0; {
				from, to := max(c.Min.X, toX(rest[0].low)), toX(rest[0].low)
				for ; len(rest) > 0 && toX(rest[0].low) <= to+hairline; rest = rest[1:] {
					to = max(to, toX(rest[0].high))
				}
				segment(&bars, from, y, max(to, from+hairline), y)
			}
		}
		stroke(c, draw.LineStyle{Color: colour, Width: 7}, bars)
	})
}

func (f *Figure) addPauses(times span, pauses []results.Pause, unit string) {
	if len(pauses) == 0 {
		return
	}
	kinds := map[string]int{} // To a place in pauseColours.
	var lengths span
	for _, p := range pauses {
		lengths.add(millis(p.Duration))
		kinds[p.Kind] = slices.Index(usualPauseKinds[:], p.Kind)
	}
	var labels [len(pauseColours)][]string
	next := len(usualPauseKinds)
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if kinds[kind] < 0 {
			kinds[kind], next = next, min(next+1, len(pauseColours)-1)
		}
		labels[kinds[kind]] = append(labels[kinds[kind]], cmp.Or(kind, "pause"))
	}
	for i, names := range labels {
		if names != nil {
			f.legend = append(f.legend, legendEntry{strings.Join(names, ", "), pauseColours[i]})
		}
	}
	f.addPanel(100, times, Axis{Label: "Pause (" + unit + ")"}, lengths, func(c draw.Canvas, toX, toY func(float64) vg.Length) {
		longest := map[int]*results.Pause{} // In each hairline.
		for i := range pauses {
			p := &pauses[i]
			column := int(toX(millis(p.Start.Or(0))) / hairline)
			if other := longest[column]; other == nil || p.Duration > other.Duration {
				longest[column] = p
			}
		}
		var bars [len(pauseColours)]vg.Path
		for _, column := range slices.Sorted(maps.Keys(longest)) {
			p := longest[column]
			during := interval(p.Start, p.Duration)
			bar := vg.Rectangle{Min: vg.Point{X: max(c.Min.X, toX(during.low)), Y: c.Min.Y}}
			bar.Max = vg.Point{X: max(toX(during.high), bar.Min.X+hairline), Y: max(toY(millis(p.Duration)), c.Min.Y+hairline)}
			bars[kinds[p.Kind]] = append(bars[kinds[p.Kind]], bar.Path()...)
		}
		for kind, path := range bars {
			fill(c, pauseColours[kind], path)
		}
	})
}
