package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/experiments/report/figure"
	"github.com/gcrig/gcrig/experiments/report/study"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// table has a row for each configuration, in groups of one heap size.
type table struct {
	Columns []column
	Groups  [][]row
}

type column struct{ Name, Unit string }

type row struct {
	Heap, Label string
	Factor      results.Opt[float64] // Of the minimum heap.
	Colour      figure.Colour
	Runs        int
	Failures    string
	Cells       []cell
}

// cell is a mean, and what the reader should make of it.
type cell struct{ Value, Noise, Remark, Class string }

// tableOf leaves out the configurations for which cells gives none.
func tableOf(s *study.Study, columns []column, cells func(*study.Config) []cell) table {
	t := table{Columns: columns}
	for _, heap := range s.Heaps {
		var rows []row
		for _, c := range heap.Configs {
			if own := cells(c); own != nil {
				colour := figure.StyleOf(c.First().Collector, 0).Colour
				rows = append(rows, row{heapName(c.First().HeapBytes), c.Label, c.First().HeapFactor, colour, len(c.Counted), failures(c), own})
			}
		}
		if rows != nil {
			t.Groups = append(t.Groups, rows)
		}
	}
	return t
}

func failures(c *study.Config) string {
	byStatus := map[results.Status]int{}
	for _, r := range c.Failed() {
		byStatus[r.Status]++
	}
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(byStatus)) {
		parts = append(parts, fmt.Sprintf("%d %s", byStatus[status], status))
	}
	return strings.Join(parts, ", ")
}

func comparisonOf(s *study.Study) table {
	var metrics []study.Metric
	var columns []column
	for _, m := range study.Metrics() {
		if slices.ContainsFunc(s.Configs, func(c *study.Config) bool { return c.Results[m].Mean.Value != 0 }) {
			metrics, columns = append(metrics, m), append(columns, column{metricName(m), unitOf(s.Clock)})
		}
	}
	return tableOf(s, columns, func(c *study.Config) []cell {
		cells := make([]cell, len(metrics))
		for i, m := range metrics {
			if result, ok := c.Results[m]; ok {
				cells[i] = resultCell(result, c.Sound())
			}
		}
		return cells
	})
}

func meanCell(mean stats.Estimate) cell {
	c := cell{Value: number(mean.Value)}
	if mean.Bounded() && mean.Value != 0 {
		c.Noise = fmt.Sprintf("± %.*f", decimalsFor(mean.Value), mean.HalfWidth())
	}
	return c
}

func resultCell(result study.Result, sound bool) cell {
	c := meanCell(result.Mean)
	ratio := number(result.Ratio.Value) + "×"
	switch result.Verdict {
	case study.Best:
		c.Class, c.Remark = "best", "lowest"
	case study.WithinNoise:
		c.Class, c.Remark = "noise", ratio+", within noise"
	case study.Unrepeated:
		c.Remark = ratio + ", noise unknown"
	case study.Worse:
		if c.Remark = ratio; result.Ratio.Bounded() {
			c.Remark += " (" + number(result.Ratio.Low) + "–" + number(result.Ratio.High) + ")"
		}
	case study.Unranked:
		if !sound {
			c.Class, c.Remark = "failed", "survivors only"
		}
	}
	return c
}

// goalsOf says how well the runs kept their pause goals.
func goalsOf(s *study.Study) table {
	columns := []column{{"Goal", unitOf(s.Clock)}, {"V%", "% of windows"}, {"avgV%", "% of slack"}, {"wV%", "% of slack"}}
	return tableOf(s, columns, func(c *study.Config) []cell {
		if len(c.Goals) == 0 {
			return nil
		}
		var violating, average, worst []float64
		for _, g := range c.Goals {
			violating, average, worst = append(violating, g.Violating), append(average, g.AverageExcess), append(worst, g.WorstExcess)
		}
		goal := cell{Value: fmt.Sprintf("%g in any %g", study.Millis(c.Goals[0].Pause), study.Millis(c.Goals[0].Window))}
		return []cell{goal, meanCell(stats.Mean(violating)), meanCell(stats.Mean(average)), meanCell(stats.Mean(worst))}
	})
}

// warningsOf lists what a reader must know before quoting a study's numbers.
func warningsOf(s *study.Study) []string {
	warnings := conditionNotes(s.Configs)
	if s.Logs && len(s.Configs) > 1 {
		warnings = append(warnings, "The work behind each log is unknown, so they are not ranked.")
	}
	if disagreement := s.Disagreement(); disagreement != "" {
		warnings = append(warnings, "Wrong answer: "+disagreement+".")
	}
	var duplicates, torn []*study.Run
	for _, c := range s.Configs {
		for _, r := range c.Runs {
			if r.Duplicate {
				duplicates = append(duplicates, r)
			} else if r.OK() && !r.Whole() {
				torn = append(torn, r)
			}
		}
	}
	if duplicates != nil {
		warnings = append(warnings, "Counted once, as copies or as simulations of the same seed: "+someRuns(duplicates)+".")
	}
	if torn != nil {
		warnings = append(warnings, "pauses.csv or stalls.csv does not have the rows that runs.csv counts for "+someRuns(torn)+
			". Their percentiles and utilisation are left out.")
	}
	return warnings
}

func someRuns(runs []*study.Run) string {
	if len(runs) == 1 {
		return runs[0].Name()
	}
	return runs[0].Name() + " and " + count(len(runs)-1, "other", "others")
}
