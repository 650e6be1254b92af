package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"text/tabwriter"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/experiments/stress"
)

func stressCommand(known catalogue.Catalogue) *cobra.Command {
	var named run.Config
	var config stress.Config
	cmd := &cobra.Command{
		Use:   "stress --collector NAME [flags] [-XX:Name=value ...]",
		Short: "Look for bugs in a collector with random programs and interleavings",
		Long: "Run random programs on tiny heaps, each under another interleaving, beside a model of the object graph.\n" +
			"A failure is shrunk, told as a story with the command that replays it, and exits 1.",
		Example: "  gcrig stress --collector g1\n" +
			"  gcrig stress --collector cms --fault no-mod-union\n" +
			"  gcrig stress --collector g1 --real --seeds 1000",
		Args: onlyFlags,
	}
	jvm, flags := addJVMFlags(cmd), cmd.Flags()
	flags.StringVar(&named.Collector, "collector", "", "the collector's `name`")
	flags.StringVar(&named.Fault, "fault", "", "put back the known bug of this `name`")
	flags.IntVar(&config.Seeds, "seeds", 10_000, "how many programs to try")
	flags.Uint64Var(&config.FirstSeed, "first-seed", 1, "the seed of the first")
	flags.BoolVar(&config.Real, "real", false, "use real threads, on which a failure may not repeat")
	flags.IntVar(&config.Jobs, "jobs", 0, "how many to run at once (default: one a core)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := named.ApplyJVMFlags(known, *jvm); err != nil {
			return err
		}
		switch {
		case named.Collector == "":
			return errors.New("name a collector with --collector: gcrig list collectors shows them")
		case named.Heap != 0:
			return errors.New("stress picks its own tiny heaps: leave out the heap's size")
		case config.Seeds < 1:
			return fmt.Errorf("--seeds cannot be %d: use 1 or more", config.Seeds)
		case config.Jobs < 0 || config.Jobs > 1024:
			return fmt.Errorf("--jobs cannot be %d: use 1 to 1024", config.Jobs)
		}
		plan, err := named.Resolve(known)
		if err != nil {
			return err
		}
		config.Collector, config.Fault, config.Options = plan.Collector, plan.Fault, plan.Options
		return explore(cmd, config)
	}
	return cmd
}

func explore(cmd *cobra.Command, config stress.Config) error {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // Each seed leaves only garbage.
	bar := countingBar(config.Seeds)
	config.Progress = func() { _ = bar.Add(1) }
	start := time.Now()
	report, err := stress.Run(cmd.Context(), config)
	if err = errors.Join(err, bar.Finish()); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if report.Failure != nil {
		report.Failure.Tell(out, shellescape.Quote(os.Args[0]), config)
		return exitError{fmt.Errorf("%s failed at seed %d", config.Collector.Name, report.Failure.Seed), exitCheckFailed}
	}

	elapsed := time.Since(start).Seconds()
	fmt.Fprintf(out, "%s: %s, no failure, in %.1f s (%.0f a second)\n", config.Collector.Name, counted(report.Seeds, "seed"), elapsed, float64(report.Seeds)/elapsed)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, path := range config.Collector.Paths {
		fmt.Fprintf(table, "  %s\treached by %d\n", path, report.Reached[path])
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if missed := report.Missed(config.Collector); len(missed) > 0 {
		fmt.Fprintf(out, "Not reached: %s\n", strings.Join(missed, ", "))
	}
	if cmd.Context().Err() != nil {
		return exitError{errors.New("interrupted"), exitInterrupted}
	}
	return nil
}
