package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
)

// eventsFile holds the event log of a single run.
const eventsFile = "events.jsonl"

func runCommand(known catalogue.Catalogue) *cobra.Command {
	var out, profileKind string
	cmd := &cobra.Command{
		Use:   "run [flags] [-XX:Name=value ...]",
		Short: "Run one workload under one collector",
		Long: "Run one workload under one collector, print a summary and write a results folder.\n" +
			"HotSpot's flags work as they do there; gcrig list options shows them all.",
		Example: "  gcrig run --collector g1 --workload cache --mutators 2 -XX:MaxGCPauseMillis=10\n" +
			"  gcrig run --workload splay --scale standard -Xmx256m -Xmn32m -XX:+UseConcMarkSweepGC\n" +
			"  gcrig run --collector cms --verify\n" +
			"  gcrig run --workload heapdump --input app.hprof -Xlog:gc:file=gc.log\n" +
			"  gcrig run --collector g1 --workload trees --sim 32",
		Args: onlyFlags,
	}
	flags := addRunFlags(cmd)
	addVerboseFlag(cmd, flags.jvm, verboseClass+", and -verbose:gc is -Xlog:gc")
	cmd.Flags().StringVar(&out, "out", "", "the results `folder`, new or empty (default: a new one in results/runs)")
	cmd.Flags().StringVar(&profileKind, "profile", "", "write a Go profile of this `kind`: "+strings.Join(profileKinds(), ", "))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		logs, err := flags.jvm.takeLogs(out)
		if err != nil {
			return err
		}
		var printFlags bool
		*flags.jvm, printFlags = run.CutPrintFlags(*flags.jvm)
		config, err := flags.config(known)
		if err != nil {
			return err
		}
		plan, err := config.Resolve(known)
		if err != nil {
			return err
		}
		startProfile, err := profiler(profileKind)
		if err != nil {
			return err
		}
		r, err := run.New(plan)
		if err != nil {
			return err
		}
		dir, err := results.Create(out, plan.Collector.Name+"-"+plan.Workload.Name)
		if err != nil {
			return errors.Join(err, r.Close())
		}

		if printFlags {
			fmt.Fprintln(cmd.OutOrStdout(), r.Flags())
		}
		restoreHost := plan.IdleHostCollector()
		stopProfile, stopProgress := startProfile(dir), showProgress(r)
		outcome := r.Execute(cmd.Context())
		stopProgress()
		stopProfile()
		restoreHost()

		row := &outcome.Results.Runs[0]
		row.Profile, row.PeakRSSBytes, outcome.Results.Manifest.Command = profileKind, run.PeakRSS(), os.Args
		if err := errors.Join(r.Close(), save(outcome, dir)); err != nil {
			return err
		}
		if err := writeLogs(cmd.OutOrStdout(), logs, outcome.Results); err != nil {
			return err
		}
		for _, line := range r.World.ClassLog {
			fmt.Fprintln(cmd.OutOrStdout(), line)
		}
		for _, fact := range plan.Workload.Facts {
			fmt.Fprintf(cmd.OutOrStdout(), "input %s: %s\n", strings.ReplaceAll(fact.Name, "_", " "), fact.Value)
		}
		summarise(cmd.OutOrStdout(), outcome.Results, dir)
		return statusError(row.Status, outcome.Err)
	}
	return cmd
}

func save(outcome run.Outcome, dir string) error {
	if err := outcome.Results.Write(dir); err != nil {
		return err
	}
	return results.WriteFile(filepath.Join(dir, eventsFile), func(w io.Writer) error {
		_, err := w.Write(outcome.Events)
		return err
	})
}

func statusError(status results.Status, err error) error {
	switch status {
	case results.StatusOK:
		return nil
	case results.StatusOOM:
		if oom, ok := errors.AsType[*mutator.OutOfMemory](err); ok && oom.InMetaspace() {
			return exitError{err, exitOutOfMemory}
		}
		return exitError{fmt.Errorf("%w; give it a larger --heap", err), exitOutOfMemory}
	case results.StatusInterrupted:
		return exitError{err, exitInterrupted}
	}
	return exitError{err, exitCheckFailed}
}
