package study

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// configColumns open every table, so that each can be read with no join.
type configColumns struct {
	ConfigID    int                `csv:"config_id"`
	Study       string             `csv:"study"`
	Clock       results.Clock      `csv:"clock"`
	Caveats     string             `csv:"caveats"`
	Collector   string             `csv:"collector"`
	Label       string             `csv:"label"`
	HeapBytes   results.Opt[int64] `csv:"heap_bytes"`
	CountedRuns int                `csv:"counted_runs"`
	FailedRuns  int                `csv:"failed_runs"`
}

type estimateColumns struct {
	Mean results.Opt[float64] `csv:"mean"`
	Low  results.Opt[float64] `csv:"low"`
	High results.Opt[float64] `csv:"high"`
}

type millisColumns struct {
	Mean results.Opt[float64] `csv:"mean_ms"`
	Low  results.Opt[float64] `csv:"low_ms"`
	High results.Opt[float64] `csv:"high_ms"`
}

func columns(e stats.Estimate) estimateColumns {
	return estimateColumns{results.Known(round(e.Value)), results.KnownIf(round(e.Low), e.Bounded()), results.KnownIf(round(e.High), e.Bounded())}
}

// round keeps six decimals: a nanosecond, in milliseconds.
func round(v float64) float64 { return math.Round(v*1e6) / 1e6 }

type memberRow struct {
	configColumns
	Folder  string         `csv:"folder"`
	RunID   int            `csv:"run_id"`
	Status  results.Status `csv:"status"`
	Counted bool           `csv:"counted"`
}

type comparisonRow struct {
	configColumns
	Metric Metric `csv:"metric"`
	millisColumns
	Verdict Verdict          `csv:"verdict"`
	Best    results.Opt[int] `csv:"best_config_id"`
	Ratio   estimateColumns  `csv:"ratio_,inline"`
}

type overheadRow struct {
	configColumns
	Metric   Metric          `csv:"metric"`
	Overhead estimateColumns `csv:"overhead_,inline"`
}

type percentileRow struct {
	configColumns
	Measure    Distribution `csv:"measure"`
	Percentile float64      `csv:"percentile"`
	millisColumns
}

type utilisationRow struct {
	configColumns
	Window time.Duration   `csv:"window_ms"`
	MMU    estimateColumns `csv:"mmu_,inline"`
	BMU    estimateColumns `csv:"bmu_,inline"`
}

type goalRow struct {
	configColumns
	Folder        string        `csv:"folder"`
	RunID         int           `csv:"run_id"`
	Pause         time.Duration `csv:"goal_pause_ms"`
	Window        time.Duration `csv:"goal_window_ms"`
	Violating     float64       `csv:"v_percent"`
	AverageExcess float64       `csv:"avg_v_percent"`
	WorstExcess   float64       `csv:"w_v_percent"`
	WorstPause    time.Duration `csv:"worst_window_pause_ms"`
}

type tables struct {
	members     []memberRow
	comparison  []comparisonRow
	overhead    []overheadRow
	percentiles []percentileRow
	utilisation []utilisationRow
	goal        []goalRow
}

// WriteTables writes the studies' statistics as CSV files in dir.
func WriteTables(dir string, studies []*Study) error {
	var t tables
	for _, s := range studies {
		for _, c := range s.Configs {
			t.add(c)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return errors.Join(
		writeTable(dir, "members.csv", t.members),
		writeTable(dir, "comparison.csv", t.comparison),
		writeTable(dir, "overhead.csv", t.overhead),
		writeTable(dir, "percentiles.csv", t.percentiles),
		writeTable(dir, "utilisation.csv", t.utilisation),
		writeTable(dir, "goal.csv", t.goal),
	)
}

func writeTable[Row any](dir, name string, rows []Row) error {
	return results.WriteFile(filepath.Join(dir, name), func(w io.Writer) error { return results.EncodeTable(w, rows) })
}

func (t *tables) add(c *Config) {
	first := c.First()
	config := configColumns{c.ID, c.Study.Name, first.Clock, c.Caveats(), first.Collector, c.Label, first.HeapBytes, len(c.Counted), len(c.Failed())}
	for _, r := range c.Runs {
		t.members = append(t.members, memberRow{config, r.Folder, r.RunID, r.Status, r.OK() && !r.Duplicate})
	}
	for _, m := range Metrics() {
		row := comparisonRow{configColumns: config, Metric: m}
		if result, ok := c.Results[m]; ok {
			row.millisColumns, row.Verdict = millisColumns(columns(result.Mean)), result.Verdict
			if result.Best != nil {
				row.Best = results.Known(result.Best.ID)
			}
			if result.Best != nil && result.Best != c {
				row.Ratio = columns(result.Ratio)
			}
		}
		t.comparison = append(t.comparison, row)
		if overhead, ok := c.Overheads[m]; ok {
			t.overhead = append(t.overhead, overheadRow{config, m, columns(overhead)})
		}
	}
	for _, d := range Distributions() {
		for _, p := range c.Percentiles[d] {
			t.percentiles = append(t.percentiles, percentileRow{config, d, p.Percent, millisColumns(columns(p.Mean))})
		}
	}
	for _, u := range c.Utilisation {
		t.utilisation = append(t.utilisation, utilisationRow{config, u.Window, columns(u.MMU), columns(u.BMU)})
	}
	for _, g := range c.Goals {
		t.goal = append(t.goal, goalRow{config, g.Run.Folder, g.Run.RunID, g.Pause, g.Window,
			round(g.Violating), round(g.AverageExcess), round(g.WorstExcess), g.WorstPause})
	}
}
