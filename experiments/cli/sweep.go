package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/report"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

type sweepFlags struct {
	sweep.Options
	dryRun, merge, slurm, noReport bool
	shards                         int
	sbatch                         []string
}

func sweepCommand(known catalogue.Catalogue) *cobra.Command {
	var f sweepFlags
	cmd := &cobra.Command{
		Use:   "sweep [PLAN.toml]",
		Short: "Run a plan of experiments, and write the report",
		Long: "Sweep does each run of a plan in a fresh process, and writes a results folder and its report.\n" +
			"With no plan it compares the main collectors in about a minute. If it is interrupted, the same\n" +
			"command goes on. A plan reads like this, and docs/sweeps.md has all its keys:\n\n" +
			"  collectors = [\"serial\", \"cms\", \"g1\"]\n  workloads  = [\"cache\", \"splay\"]\n" +
			"  heaps      = [\"32m\", \"1.5x\", \"3x\"]   # Nx: times the workload's minimum heap\n  repeat     = 5\n" +
			"  [options]\n  MaxGCPauseMillis = [5, 20]",
		Example: "  gcrig sweep\n  gcrig sweep plan.toml --dry-run\n" +
			"  gcrig sweep plan.toml --out /shared/study --slurm --sbatch=--partition=quiet\n" +
			"  parallel gcrig sweep plan.toml --out study --shard {}/4 ::: 1 2 3 4",
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Dir, "out", "", "the results `folder` (default: one in results/runs, named after the plan and the build)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the plan and list its runs")
	flags.BoolVar(&f.noReport, "no-report", false, "write only the tables")
	flags.Func("shard", "do only part `I/N` of the comparisons; the last shard to end writes the tables", func(text string) (err error) {
		f.Shard, err = sweep.ParseShard(text)
		return err
	})
	flags.BoolVar(&f.merge, "merge", false, "run nothing, and write the tables from the runs that have finished")
	flags.BoolVar(&f.slurm, "slurm", false, "submit the shards to Slurm as a job array")
	flags.IntVar(&f.shards, "shards", 0, "the most tasks in the array (default: one a comparison)")
	flags.StringArrayVar(&f.sbatch, "sbatch", nil, "an `argument` for sbatch, such as --sbatch=--time=2:00:00")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.check(cmd); err != nil {
			return err
		}
		read := sweep.DefaultPlan
		if len(args) == 1 {
			read = func(known catalogue.Catalogue) (*plan.Plan, error) { return plan.Read(known, args[0]) }
		}
		p, err := read(known)
		if err != nil {
			return err
		}
		s, err := sweep.New(p)
		if err != nil {
			return err
		}
		f.Dir, f.Report = cmp.Or(f.Dir, s.DefaultDir()), !f.noReport
		f.Progress, f.ProgressPeriod = cmd.ErrOrStderr(), sweepPeriod()
		return sweepError(f.carryOut(cmd.Context(), cmd.OutOrStdout(), s))
	}
	return cmd
}

// check refuses a flag that would do nothing.
func (f *sweepFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, pair := range [][2]string{{"slurm", "shard"}, {"slurm", "merge"}, {"slurm", "no-report"}, {"merge", "shard"}, {"merge", "dry-run"}} {
		if given(pair[0]) && given(pair[1]) {
			return fmt.Errorf("--%s and --%s do not go together", pair[0], pair[1])
		}
	}
	switch {
	case !f.slurm && (given("shards") || given("sbatch")):
		return errors.New("--shards and --sbatch are for --slurm; to run one shard here, use --shard I/N")
	case given("shards") && f.shards < 1:
		return fmt.Errorf("--shards cannot be %d: use 1 or more", f.shards)
	}
	return nil
}

func (f *sweepFlags) carryOut(ctx context.Context, out io.Writer, s *sweep.Sweep) error {
	execute := s.Execute
	switch {
	case f.dryRun:
		for _, r := range s.Runs {
			if f.Shard.Has(r) {
				fmt.Fprintf(out, "%d %v repeat=%d\n", r.ID, r, r.Repeat)
			}
		}
		fmt.Fprintf(f.Progress, "the plan has %s, for up to %s, into %s\n", counted(len(s.Runs), "run"), counted(s.Shards(), "shard"), f.Dir)
		return nil
	case f.slurm:
		job, err := s.Submit(ctx, f.Dir, cmp.Or(f.shards, s.Shards()), f.sbatch)
		if err == nil {
			fmt.Fprintf(out, "Slurm job %s: the last of its tasks writes the tables and the report in %s\n", job, f.Dir)
		}
		return err
	case f.merge:
		execute = s.Merge
	}
	missing, err := execute(ctx, f.Options)
	if err != nil {
		return err
	}
	if missing > 0 {
		fmt.Fprintf(out, "%d of %d runs are still to finish\n", missing, len(s.Runs))
	}
	rows, err := s.Finished(ctx, f.Options)
	if err != nil || len(rows) == 0 {
		return err
	}
	fmt.Fprintf(out, "%s: %s\n", counted(len(rows), "run"), statuses(rows))
	if f.Report && (missing == 0 || f.merge) {
		fmt.Fprintln(out, filepath.Join(f.Dir, report.PageFile))
	} else {
		fmt.Fprintln(out, f.Dir)
	}
	return s.Check(rows)
}

func statuses(rows []results.Run) string {
	return tally(rows, func(row results.Run) string { return string(row.Status) })
}

// sweepError gives an error of package sweep its exit status.
func sweepError(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return exitError{errors.New("interrupted: the same command goes on from here"), exitInterrupted}
	case errors.Is(err, sweep.ErrFailed):
		return exitError{err, exitCheckFailed}
	}
	return err
}
