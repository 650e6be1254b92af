// Package cli is the gcrig command: one file a subcommand, each a thin layer
// over a package of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep"
)

// Exit statuses. An error that names none is wrong usage or unreadable input.
const (
	exitCheckFailed = 1
	exitUsage       = 2
	exitOutOfMemory = 3
	exitInterrupted = 130
)

// exitError gives an error its exit status.
type exitError struct {
	error
	status int
}

// Main runs the command, with the collectors and workloads that are known, and returns its exit status.
func Main(known catalogue.Catalogue, args []string) int {
	sweep.ServeIfChild(known)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.

	build := results.NewManifest(args).Build
	root := &cobra.Command{
		Use:   "gcrig",
		Short: "A testbed for concurrent garbage collectors",
		Example: "  gcrig run --collector g1 --workload cache --mutators 2 -XX:MaxGCPauseMillis=10\n" +
			"  gcrig sweep\n" +
			"  gcrig stress --collector cms --fault no-mod-union\n" +
			"  source <(gcrig completion bash)",
		Version:       fmt.Sprintf("%s (build %s, %s)", build.Version, build.ID, build.Go),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(runCommand(known))
	root.AddCommand(scenarioCommand(known))
	root.AddCommand(listCommand(known))
	root.AddCommand(stressCommand(known))
	root.AddCommand(sweepCommand(known))
	root.AddCommand(reproduceCommand(known))
	root.AddCommand(reportCommand())
	root.AddCommand(calibrateCommand(known))
	root.AddCommand(importCommand())
	addCompletions(root, known)
	root.SetFlagErrorFunc(explainFlag)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "gcrig:", explainCommand(root, args, err))
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	return exitUsage
}
