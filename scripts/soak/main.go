// Command soak runs many small verified workloads on real threads, in roomy and
// tight heaps, and compares each checksum with that of a run that never collects.
//
//	go run ./scripts/soak [--runs N] [--first-seed N] [COLLECTOR...]
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/experiments/catalogue"
)

func main() {
	runs := pflag.Uint("runs", 1000, "how many runs each collector must finish")
	first := pflag.Uint64("first-seed", 1, "the seed of the first")
	pflag.Parse()
	known := catalogue.Builtin()
	specs, err := choose(known, pflag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(2)
	}
	if err := soak(context.Background(), os.Stdout, known, specs, *first, uint64(*runs)); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

// choose returns the named collectors, or else all but the one that gives the reference.
func choose(known catalogue.Catalogue, names []string) (specs []collector.Spec, err error) {
	for _, name := range names {
		spec, err := known.Collector(name)
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	for _, spec := range known.Collectors {
		if len(names) == 0 && spec.Name != reference {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

func soak(ctx context.Context, out io.Writer, known catalogue.Catalogue, specs []collector.Spec, first, runs uint64) error {
	start, tallies := time.Now(), make([]tally, len(specs))
	for i := range runs {
		j, err := newJob(ctx, known, first+i)
		for k := 0; k < len(specs) && err == nil; k++ {
			err = j.check(ctx, specs[k], &tallies[k])
		}
		if err != nil {
			return err
		}
		if done := i + 1; done%100 == 0 && done < runs {
			fmt.Fprintf(os.Stderr, "%d of %d seeds in %.0f s\n", done, runs, time.Since(start).Seconds())
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for k, t := range tallies {
		fmt.Fprintf(table, "%s: %d verified runs gave the right checksum and %d more ran out of memory, with %d pauses, in %.1f s\n",
			specs[k].Name, runs, t.outOfMemory, t.pauses, t.elapsed.Seconds())
		for _, path := range specs[k].Paths {
			fmt.Fprintf(table, "  %s\treached by %d\n", path, t.reached[path])
		}
	}
	return table.Flush()
}
