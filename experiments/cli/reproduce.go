package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/reproduce"
	"github.com/gcrig/gcrig/experiments/sweep"
)

func reproduceCommand(known catalogue.Catalogue) *cobra.Command {
	var sampling reproduce.Sampling
	var dir string
	var showText bool
	cmd := &cobra.Command{
		Use:   "reproduce [PAPER|FILE.toml ...]",
		Short: "Rerun the experiments of papers, and judge their claims",
		Long: "Reproduce runs each paper's plan, says whether each of its claims holds here, and writes claims.csv,\n" +
			"figures and a report. With no paper it takes all that gcrig list papers shows, each in under a minute.\n" +
			"A claim that differs is a result, and does not change the exit status. docs/reproduce.md has the format.",
		Example: "  gcrig reproduce cms\n  gcrig reproduce g1 --repeat 20 --out long\n" +
			"  gcrig reproduce appel --text > mine.toml && gcrig reproduce mine.toml",
		ValidArgsFunction: cobra.FixedCompletions(reproduce.Shipped(), cobra.ShellCompDirectiveDefault),
	}
	flags := cmd.Flags()
	flags.StringVar(&dir, "out", "", "the results `folder` (default: a new one in results/runs)")
	flags.Uint64Var(&sampling.Seed, "seed", 1, "each `number` gives runs that share no seed with another's")
	flags.IntVar(&sampling.Repeat, "repeat", 0, "the `repetitions`; more narrow the intervals (default: each paper's own)")
	flags.BoolVar(&showText, "text", false, "print a paper's file, and run nothing")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		switch {
		case showText && (len(names) != 1 || flags.NFlag() > 1):
			return errors.New("--text takes one paper, and no other flag")
		case flags.Changed("repeat") && (sampling.Repeat < 2 || sampling.Repeat > reproduce.MaxRepeat):
			return fmt.Errorf("--repeat cannot be %d: use 2 to %d", sampling.Repeat, reproduce.MaxRepeat)
		case sampling.Seed > reproduce.MaxSeed:
			return fmt.Errorf("--seed cannot be %d: use 0 to %d", sampling.Seed, reproduce.MaxSeed)
		case len(names) == 0:
			names = reproduce.Shipped()
		}
		papers := make([]*reproduce.Paper, len(names))
		for i, name := range names {
			var err error
			if papers[i], err = reproduce.Open(known, name); err != nil {
				return err
			}
			if showText {
				_, err = cmd.OutOrStdout().Write(papers[i].Text())
				return err
			}
			if err := papers[i].Prepare(sampling); err != nil {
				return err
			}
		}
		dir, err := reproduce.Folder(dir, papers)
		if err != nil {
			return err
		}
		err = reproduceAll(cmd, papers, reproduce.Summary{Seed: sampling.Seed}, dir)
		if errors.Is(err, context.Canceled) {
			return exitError{fmt.Errorf("interrupted: the same command, with --out %s, goes on from here", dir), exitInterrupted}
		}
		return sweepError(err)
	}
	return cmd
}

func reproduceAll(cmd *cobra.Command, papers []*reproduce.Paper, summary reproduce.Summary, dir string) (bug error) {
	out := cmd.OutOrStdout()
	for _, p := range papers {
		o, err := p.Run(cmd.Context(), sweep.Options{Dir: dir, Progress: cmd.ErrOrStderr(), ProgressPeriod: sweepPeriod()})
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		summary.Outcomes, bug = append(summary.Outcomes, o), cmp.Or(bug, o.Bug)
	}
	if err := summary.Write(dir); err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, o := range summary.Outcomes {
		fmt.Fprintf(table, "%s: %s\n", o.Name, o.Title)
		for _, f := range o.Findings {
			fmt.Fprintf(table, "  %s\t%s\t%s\t%s", f.Verdict, f.Name, f.Criterion(), f.Result())
			if f.Missing != nil {
				fmt.Fprint(table, ": ", f.Missing)
			}
			fmt.Fprintln(table)
		}
	}
	fmt.Fprintf(table, "%s\n%s\n", summary.Tally(), filepath.Join(dir, reproduce.PageFile))
	return cmp.Or(table.Flush(), bug)
}

func listPapers(w io.Writer) {
	for _, name := range reproduce.Shipped() {
		if p, err := reproduce.Open(catalogue.Builtin(), name); err == nil { // A test opens each.
			fmt.Fprintf(w, "%s\t%s\n", name, p.Title)
		}
	}
}
