package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/calibrate"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/sched"
)

func calibrateCommand(known catalogue.Catalogue) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Fit the simulated clock's cost table to this computer",
		Long:  "Time real runs, and print the cost table that explains them best. It takes about two minutes, and needs a quiet machine.",
		Example: "  gcrig calibrate > costs.toml\n" +
			"  gcrig calibrate check --costs costs.toml\n" +
			"  gcrig run --sim 32 --costs costs.toml",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cases := calibrate.Cases()
			bar := countingBar(len(cases))
			samples, err := calibrate.Measure(cmd.Context(), known, cases, func() { _ = bar.Add(1) })
			if _ = bar.Finish(); err != nil {
				return abandoned(cmd, err)
			}
			costs, err := calibrate.Fit(samples, sched.DefaultCosts())
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), run.FormatCosts(costs))
			}
			return err
		},
	}
	cmd.AddCommand(calibrateCheckCommand(known))
	return cmd
}

func calibrateCheckCommand(known catalogue.Catalogue) *cobra.Command {
	var path, scale string
	var collectors []string
	cmd := &cobra.Command{
		Use:     "check",
		Short:   "Compare simulated runs with real ones, on cases that no table was fitted to",
		Example: "  gcrig calibrate check --collectors cms,g1 --costs costs.toml",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&path, "costs", "", "the cost table's `file` (default: the built-in table)")
	cmd.Flags().StringVar(&scale, "scale", "standard", "the `case` of each workload: small or standard")
	cmd.Flags().StringSliceVar(&collectors, "collectors", []string{"serial", "cms", "g1"}, "their `names`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		costs, err := run.ReadCosts(path)
		if err != nil {
			return err
		}
		var cases []run.Config
		for _, collector := range collectors {
			for _, spec := range workload.Standard() {
				cases = append(cases, run.Config{Collector: collector, Workload: spec.Name, Scale: scale})
				if _, err := cases[len(cases)-1].Resolve(known); err != nil {
					return err
				}
			}
		}
		if len(cases) == 0 {
			return errors.New("name at least one collector")
		}
		bar, comparisons := countingBar(len(cases)), make([]calibrate.Comparison, len(cases))
		for i := 0; i < len(cases) && err == nil; i++ {
			comparisons[i], err = calibrate.Compare(cmd.Context(), known, cases[i], costs)
			_ = bar.Add(1)
		}
		if _ = bar.Finish(); err != nil {
			return abandoned(cmd, err)
		}
		return calibrate.Tabulate(cmd.OutOrStdout(), comparisons)
	}
	return cmd
}

// abandoned gives its exit status to the error of a run that a command cannot go on without.
func abandoned(cmd *cobra.Command, err error) error {
	if cmd.Context().Err() != nil {
		return exitError{err, exitInterrupted}
	}
	return exitError{err, exitCheckFailed}
}
