package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/report"
	"github.com/gcrig/gcrig/experiments/stats"
)

func reportCommand() *cobra.Command {
	var options report.Options
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Write report.html, figures and statistics for results folders",
		Long: "Report compares the runs in one or more results folders. In the first it writes report.html,\n" +
			"and a folder report/ with each figure as SVG and PDF and the statistics as CSV.",
		Example: "  gcrig report results/runs/before results/runs/after\n  gcrig report results/runs/sweep --run 17 --perfetto",
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New("name a results folder: gcrig report DIR")
			}
			path, err := report.Write(dirs, options)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.IntSliceVar(&options.Runs, "run", nil, "show the runs with these `run_ids` in detail, in place of typical ones")
	flags.BoolVar(&options.Perfetto, "perfetto", false, "export each run shown in detail as a trace for Perfetto")
	flags.BoolVar(&options.AllFigures, "all-figures", false, "draw every figure, however large the report grows")
	flags.Func("goal", "hold every run to a pause goal of `X/Y`: X ms of pause in any Y ms", func(text string) (err error) {
		options.Goal, err = stats.ParseGoal(text)
		return err
	})
	return cmd
}
