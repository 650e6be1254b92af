package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/region"
)

func mebibytes(n int64) string { return fmt.Sprintf("%.1f MiB", float64(n)/float64(region.MiB)) }

func counted(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// summarise prints a single run.
func summarise(w io.Writer, set *results.Set, dir string) {
	row, unit := set.Runs[0], "ms"
	line := func(label, text string) { fmt.Fprintf(w, "  %-9s %s\n", label, text) }
	if row.Clock == results.ClockSim {
		unit = "simulated ms"
	}
	ms := func(d time.Duration) string { return fmt.Sprintf("%.3f %s", d.Seconds()*1000, unit) }

	fmt.Fprintf(w, "%s on %s: %s\n", row.Workload, row.Collector, row.Status)
	line("set-up", fmt.Sprintf("%v heap, %s, %s, %s", region.Bytes(row.HeapBytes.Or(0)), counted(row.Mutators.Or(0), "mutator"),
		counted(row.GCThreads.Or(0), "GC thread"), counted(row.Cores.Or(0), strings.TrimSuffix(unit, "ms")+"core")))
	if row.Checksum.IsKnown() {
		line("checksum", row.Checksum.String())
	}
	line("time", fmt.Sprintf("%s wall, %s CPU, of which %s collecting", ms(row.Wall.Or(0)), ms(row.CPU.Or(0)), ms(row.GCCPU.Or(0))))
	line("memory", fmt.Sprintf("%s allocated, %s copied", mebibytes(row.AllocatedBytes.Or(0)), mebibytes(row.CopiedBytes.Or(0))))
	if len(set.Pauses) == 0 {
		line("pauses", "none")
	} else {
		line("pauses", fmt.Sprintf("%d (%s)", len(set.Pauses), pauseKinds(set.Pauses)))
		line("", fmt.Sprintf("%s in all, p99 %s, longest %s", ms(row.PauseTotal.Or(0)), ms(row.PauseP99.Or(0)), ms(row.PauseMax.Or(0))))
	}
	if len(set.Stalls) > 0 {
		line("stalls", fmt.Sprintf("%d, %s in all", len(set.Stalls), ms(row.StallTotal.Or(0))))
	}
	var latencies []string
	for _, l := range set.Latencies {
		if l.Measure != results.MeasureMetered && slices.Contains([]float64{50, 99.9, 100}, l.Percentile) {
			latencies = append(latencies, fmt.Sprintf("p%v %s", l.Percentile, ms(l.Latency)))
		}
	}
	if len(latencies) > 0 {
		line("latency", strings.Join(latencies, ", "))
	}
	if row.Oversubscribed.Or(false) {
		line("note", "threads outnumber cores, so times include waiting for one")
	}
	if row.Verify {
		line("note", "verified: times are not comparable with those of other runs")
	}
	line("results", dir)
}

func pauseKinds(pauses []results.Pause) string {
	return tally(pauses, func(p results.Pause) string { return p.Kind })
}

// tally says how many rows are of each kind, as in "2 full, 40 young".
func tally[Row any](rows []Row, kindOf func(Row) string) string {
	counts := map[string]int{}
	for _, row := range rows {
		counts[kindOf(row)]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	return strings.Join(parts, ", ")
}
