package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"gonum.org/v1/gonum/stat"
)

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// column is a figure of one run, shown for both sides and perhaps as their ratio.
type column struct {
	name, format string
	ratio        bool
	of           func(*sample) float64
}

var wallColumn = column{"wall ms", "%.0f", true, func(s *sample) float64 { return millis(s.wall) }}

var columns = []column{
	{"pause ms", "%.1f", true, func(s *sample) float64 { return millis(s.pauseTotal()) }},
	wallColumn,
	{"pauses", "%.0f", false, func(s *sample) float64 { return float64(len(s.pauses)) }},
	{"allocated MiB", "%.0f", false, func(s *sample) float64 { return float64(s.allocated) / (1 << 20) }},
	{"CPU ms", "%.0f", true, func(s *sample) float64 { return millis(s.cpu) }},
	{"RSS MiB", "%.0f", true, func(s *sample) float64 { return float64(s.peakRSS) / (1 << 20) }},
}

func (c column) median(samples []sample) float64 {
	values := make([]float64, len(samples))
	for i := range samples {
		values[i] = c.of(&samples[i])
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// ratios gathers one ratio for each workload.
type ratios []float64

// add returns the ratio as text. There is none if either side has nothing, such as no pauses.
func (r *ratios) add(ours, theirs float64) string {
	if ours == 0 || theirs == 0 {
		return "-"
	}
	*r = append(*r, ours/theirs)
	return fmt.Sprintf("%.2f", ours/theirs)
}

// geomean says so if it does not cover all the workloads.
func (r ratios) geomean(workloads int) string {
	if len(r) == 0 {
		return "-"
	}
	text := fmt.Sprintf("%.2f", stat.GeometricMean(r, nil))
	if len(r) < workloads {
		text += fmt.Sprintf(" (%d of %d)", len(r), workloads)
	}
	return text
}

func (b *bench) report(w io.Writer) error {
	fmt.Fprintf(w, "gcrig/HotSpot, medians of %d, scale %s. Pauses leave out the time to safepoint on both sides.\n", b.repeats, b.scale)
	if slices.Contains(b.peers(), "zgc") {
		if setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/shmem_enabled"); err == nil {
			fmt.Fprintf(w, "Huge pages for shared memory, where HotSpot's ZGC has its heap: %s", setting)
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, collector := range b.collectors {
		if slices.Contains(hotSpotCollectors, collector) {
			b.compareNamesakes(table, collector)
		}
	}
	if b.best {
		b.compareBest(table)
	}
	for _, fault := range b.faults {
		fmt.Fprintln(table, "FAULT", fault)
	}
	return table.Flush()
}

func printRow(w io.Writer, cells ...string) { fmt.Fprintln(w, strings.Join(cells, "\t")+"\t") }

func (b *bench) compareNamesakes(w io.Writer, collector string) {
	header := []string{collector}
	for _, c := range columns {
		if header = append(header, c.name); c.ratio {
			header = append(header, "ratio")
		}
	}
	if b.goal > 0 {
		header = append(header, fmt.Sprintf("%% within %v", b.goal), "max ms")
	}
	fmt.Fprintln(w)
	printRow(w, header...)
	all := make([]ratios, len(columns))
	for _, workload := range b.workloads {
		ours, theirs := b.samples[contender{gcrig, collector, workload}], b.samples[contender{hotSpot, collector, workload}]
		row := []string{workload}
		if len(ours) == 0 || len(theirs) == 0 {
			printRow(w, append(row, slices.Repeat([]string{"-"}, len(header)-1)...)...)
			continue
		}
		for i, c := range columns {
			if row = append(row, fmt.Sprintf(c.format+"/"+c.format, c.median(ours), c.median(theirs))); c.ratio {
				row = append(row, all[i].add(c.median(ours), c.median(theirs)))
			}
		}
		if b.goal > 0 {
			ourShare, ourMax := withinGoal(ours, b.goal)
			theirShare, theirMax := withinGoal(theirs, b.goal)
			row = append(row, fmt.Sprintf("%.1f/%.1f", ourShare, theirShare), fmt.Sprintf("%.1f/%.1f", millis(ourMax), millis(theirMax)))
		}
		printRow(w, row...)
	}
	row := []string{"geomean"}
	for i, c := range columns {
		if row = append(row, ""); c.ratio {
			row = append(row, all[i].geomean(len(b.workloads)))
		}
	}
	printRow(w, row...)
	if !sameLayout(collector) {
		fmt.Fprintf(w, "HotSpot's objects are larger under %s: it has a heap larger in proportion, and its allocated bytes are not compared.\n", collector)
	}
}

// withinGoal pools the pauses of all repeats, and gives the percentage that kept to the goal, and the longest.
func withinGoal(samples []sample, goal time.Duration) (percent float64, longest time.Duration) {
	var all, over int
	for _, s := range samples {
		for _, pause := range s.pauses {
			all++
			longest = max(longest, pause)
			if pause > goal {
				over++
			}
		}
	}
	return 100 - 100*float64(over)/float64(max(all, 1)), longest
}

func (b *bench) compareBest(w io.Writer) {
	fmt.Fprintln(w)
	printRow(w, "best", "collector", wallColumn.name, "ratio")
	var all ratios
	for _, workload := range b.workloads {
		ours, ourWall := b.fastest(gcrig, b.collectors, workload)
		theirs, theirWall := b.fastest(hotSpot, hotSpotCollectors, workload)
		if ours == "" || theirs == "" {
			printRow(w, workload, "-", "-", "-")
			continue
		}
		printRow(w, workload, ours+"/"+theirs, fmt.Sprintf("%.0f/%.0f", ourWall, theirWall), all.add(ourWall, theirWall))
	}
	printRow(w, "geomean", "", "", all.geomean(len(b.workloads)))
}

func (b *bench) fastest(s side, collectors []string, workload string) (name string, wallMS float64) {
	wallMS = math.Inf(1)
	for _, collector := range collectors {
		if samples := b.samples[contender{s, collector, workload}]; len(samples) > 0 && wallColumn.median(samples) < wallMS {
			name, wallMS = collector, wallColumn.median(samples)
		}
	}
	return name, wallMS
}
