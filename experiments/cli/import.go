package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/gclog"
	"github.com/gcrig/gcrig/experiments/results"
)

func importCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "import GC_LOG...",
		Short: "Turn HotSpot GC logs into a results folder",
		Long: `Import reads the GC logs of any HotSpot JVM up to JDK 25, plain or gzipped, and
writes a results folder with a run for each start of a JVM. Name all the files
of a rotated set, in any order, or the folder that holds them.`,
		Example: "  gcrig import gc.log* --out results/runs/production",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a GC log: gcrig import GC_LOG... [--out DIR]")
			}
			log, err := gclog.Import(cmd.Context(), paths...)
			if cmd.Context().Err() != nil {
				return exitError{errors.New("interrupted"), exitInterrupted}
			}
			if err != nil {
				return err
			}
			dir, err := results.Create(out, "import")
			if err != nil {
				return err
			}
			for _, warning := range log.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "gcrig: warning:", warning)
			}
			if log.MoreWarnings > 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "gcrig: warning: and %d more\n", log.MoreWarnings)
			}
			log.Manifest = results.NewManifest(os.Args)
			if err := log.Write(dir); err != nil {
				return err
			}
			return printImported(cmd.OutOrStdout(), log.Runs, dir)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the results `folder`, new or empty (default: a new one in results/runs)")
	return cmd
}

// mostListed keeps the summary of a JVM that was restarted all day to a screen.
const mostListed = 40

func printImported(w io.Writer, runs []results.Run, dir string) error {
	ms := func(d results.Opt[time.Duration]) string {
		if value, known := d.Get(); known {
			return fmt.Sprintf("%.3f", value.Seconds()*1000)
		}
		return "-"
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "run\tlog\tcollector\tclock\tpauses\ttotal ms\tp99 ms\tmax ms\tstalls ms\twall ms")
	for _, run := range runs[:min(len(runs), mostListed)] {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", run.RunID, run.Workload, cmp.Or(run.Collector, "-"), run.Clock,
			cmp.Or(run.Pauses.String(), "-"), ms(run.PauseTotal), ms(run.PauseP99), ms(run.PauseMax), ms(run.StallTotal), ms(run.Wall))
	}
	if len(runs) > mostListed {
		fmt.Fprintf(table, "%s has all %d runs.\n", results.RunsFile, len(runs))
	}
	if slices.ContainsFunc(runs, func(run results.Run) bool { return run.SafepointExcluded }) {
		fmt.Fprintln(table, "Durations are those that HotSpot prints, which leave out the time to reach the safepoint.")
	}
	fmt.Fprintln(table, "Results:", dir)
	return table.Flush()
}
