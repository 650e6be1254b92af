package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/experiments/report/figure"
	"github.com/gcrig/gcrig/experiments/report/study"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// galleriesOf plans a study's figures: those across heap sizes, then those of each.
func galleriesOf(s *study.Study) []gallery {
	var galleries []gallery
	if len(s.Configs) > 1 {
		galleries = append(galleries, acrossHeaps(s))
	}
	for i := range s.Heaps {
		galleries = append(galleries, atHeap(s, i))
	}
	return galleries
}

func middleHeapOf(s *study.Study) int { return len(s.Heaps) / 2 }

func acrossHeaps(s *study.Study) gallery {
	g := gallery{Heading: "Time and overhead"}
	add := func(name, title string, rank priority, y figure.Axis, value func(*study.Config) (stats.Estimate, bool)) {
		g.Pictures = append(g.Pictures, &picture{
			Stem: fmt.Sprintf("study-%d-%s", s.ID, name), priority: rank, notes: figureNotes(s.Configs),
			figure: func() *figure.Figure { return againstHeap(s, title, y, value) },
		})
	}
	mean := func(m study.Metric, rank priority, log bool) {
		y := figure.Axis{Label: metricName(m) + " (" + unitOf(s.Clock) + ")", Log: log}
		add(string(m), metricName(m), rank, y, func(c *study.Config) (stats.Estimate, bool) {
			result, ok := c.Results[m]
			return result.Mean, ok
		})
	}
	mean(study.Wall, headline, false)
	mean(study.CPU, overview, false)
	mean(study.PauseMax, overview, true)
	for _, m := range []study.Metric{study.Wall, study.CPU} {
		y := figure.Axis{Label: metricName(m) + " (× least outside GC)", From: 1}
		add("overhead-"+string(m), "Lower-bound overhead", overview, y, func(c *study.Config) (stats.Estimate, bool) {
			overhead, ok := c.Overheads[m]
			return overhead, ok
		})
	}
	return g
}

// againstHeap draws a line for each label or, with one heap size, a bar.
func againstHeap(s *study.Study, title string, y figure.Axis, value func(*study.Config) (stats.Estimate, bool)) *figure.Figure {
	single := len(s.Heaps) == 1
	chart := figure.Chart{Title: title + ": " + s.Name, Y: y, Series: seriesOf(s.Configs, func(c *study.Config) []figure.Point {
		v, ok := value(c)
		bytes, sized := c.First().HeapBytes.Get()
		switch {
		case ok && single:
			return []figure.Point{{Y: v}}
		case ok && sized:
			return []figure.Point{{X: float64(bytes) / mebibyte, Y: v}}
		}
		return nil
	})}
	if single {
		return chart.Bars(heapName(s.Heaps[0].Bytes))
	}
	chart.X = figure.Axis{Label: "Heap size (MiB)", Tight: true}
	return chart.Lines()
}

// seriesOf gathers the points of configurations by label. It leaves out those
// with failed runs, as figureNotes says.
func seriesOf(configs []*study.Config, points func(*study.Config) []figure.Point) []figure.Series {
	var series []figure.Series
	index := map[string]int{}
	for _, c := range configs {
		if _, seen := index[c.Label]; !seen {
			index[c.Label] = len(series)
			series = append(series, figure.Series{Label: c.Label, Style: figure.StyleOf(c.First().Collector, c.Variant)})
		}
		if s := &series[index[c.Label]]; c.Sound() {
			s.Points = append(s.Points, points(c)...)
		}
	}
	return series
}

func atHeap(s *study.Study, index int) gallery {
	heap, unit := s.Heaps[index], unitOf(s.Clock)
	g, subject := gallery{Heading: "Pauses, latency and utilisation"}, s.Name
	if heap.Bytes.IsKnown() {
		g.Heading, subject = g.Heading+" at "+heapName(heap.Bytes), subject+", "+heapName(heap.Bytes)
	}
	add := func(name, title string, rank priority, x, y figure.Axis, kind func(figure.Chart) *figure.Figure, points func(*study.Config) []figure.Point) {
		if index != middleHeapOf(s) {
			rank = otherHeap
		}
		g.Pictures = append(g.Pictures, &picture{
			Stem: fmt.Sprintf("study-%d-heap-%d-%s", s.ID, index+1, name), priority: rank, notes: figureNotes(heap.Configs),
			figure: func() *figure.Figure {
				return kind(figure.Chart{Title: title + ": " + subject, X: x, Y: y, Series: seriesOf(heap.Configs, points)})
			},
		})
	}
	for _, d := range study.Distributions() {
		rank := middleHeap
		if d == study.Pauses {
			rank = overview
		}
		y := figure.Axis{Label: distributionName(d) + " (" + unit + ")", Log: true}
		add(string(d), distributionName(d)+" percentiles", rank, percentileAxis(), y, figure.Chart.Curves, func(c *study.Config) (points []figure.Point) {
			for _, p := range c.Percentiles[d] {
				points = append(points, figure.Point{X: nines(p.Percent), Y: p.Mean})
			}
			return points
		})
	}
	window := figure.Axis{Label: "Window (" + unit + ")", Log: true}
	add("mmu", "Minimum mutator utilisation", middleHeap, window, shareAxis("MMU"), figure.Chart.Curves,
		utilisation(func(u study.Utilisation) float64 { return u.MMU.Value }))
	add("bmu", "Bounded mutator utilisation", middleHeap, window, shareAxis("BMU"), figure.Chart.Curves,
		utilisation(func(u study.Utilisation) float64 { return u.BMU.Value }))
	add("predicted", "Predicted against actual pause", middleHeap, figure.Axis{Label: "Predicted pause (" + unit + ")"},
		figure.Axis{Label: "Actual pause (" + unit + ")"}, figure.Chart.Agreement, predictions)
	return g
}

// nines spreads out the tail: 99% is at 2, 99.9% at 3, and the maximum at 6.
func nines(percent float64) float64 { return min(-math.Log10(1-percent/100), 6) }

func percentileAxis() figure.Axis {
	axis := figure.Axis{Label: "Percentile (%)"}
	for _, percent := range []float64{50, 90, 99, 99.9, 99.99, 99.999} {
		axis.Ticks = append(axis.Ticks, figure.Tick{Value: nines(percent), Label: fmt.Sprint(percent)})
	}
	axis.Ticks = append(axis.Ticks, figure.Tick{Value: nines(100), Label: "max"})
	return axis
}

func shareAxis(name string) figure.Axis {
	axis := figure.Axis{Label: name + " (% of window)"}
	for percent := 0; percent <= 100; percent += 20 {
		axis.Ticks = append(axis.Ticks, figure.Tick{Value: float64(percent) / 100, Label: fmt.Sprint(percent)})
	}
	return axis
}

func utilisation(share func(study.Utilisation) float64) func(*study.Config) []figure.Point {
	return func(c *study.Config) (points []figure.Point) {
		for _, u := range c.Utilisation {
			points = append(points, figure.Exact(study.Millis(u.Window), share(u)))
		}
		return points
	}
}

func predictions(c *study.Config) (points []figure.Point) {
	for _, r := range c.Counted {
		for _, p := range r.Rows.Pauses {
			if predicted, ok := p.Predicted.Get(); ok {
				points = append(points, figure.Exact(study.Millis(predicted), study.Millis(p.Duration)))
			}
		}
	}
	return points
}

// figureNotes goes into each figure, so that a copy in a paper still says it.
func figureNotes(configs []*study.Config) []string {
	notes := conditionNotes(configs)
	if failed := labelsWhere(configs, func(c *study.Config) bool { return !c.Sound() }); failed != "" {
		notes = append(notes, "Left out where runs failed: "+failed)
	}
	return notes
}

func conditionNotes(configs []*study.Config) []string {
	var notes []string
	s := configs[0].Study
	if s.Clock == results.ClockSim {
		notes = append(notes, "Simulated times, not measurements.")
	}
	if s.First().SafepointExcluded {
		notes = append(notes, "Pauses leave out the time to safepoint.")
	}
	if s.Caveats() != "" {
		notes = append(notes, "Not plain timings: "+s.Caveats())
	}
	if crowded := labelsWhere(configs, func(c *study.Config) bool { return c.First().Oversubscribed.Or(false) }); crowded != "" {
		notes = append(notes, "Threads outnumbered cores: "+crowded)
	}
	return notes
}

func labelsWhere(configs []*study.Config, match func(*study.Config) bool) string {
	var labels []string
	for _, c := range configs {
		if match(c) {
			labels = append(labels, c.Label)
		}
	}
	slices.Sort(labels)
	return strings.Join(slices.Compact(labels), "; ")
}
