package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/scenario"
)

func scenarioCommand(known catalogue.Catalogue) *cobra.Command {
	var setup scenario.Setup
	var showText bool
	cmd := &cobra.Command{
		Use:   "scenario FILE|NAME|- [flags] [-XX:Name=value ...]",
		Short: "Play a few lines of allocation, and see each collection",
		Long: "Play a scenario, and print each collection and what each space holds afterwards.\n" +
			"It is a file, one that gcrig list scenarios shows, or - for standard input.\n" +
			"Flags here override the scenario's own. docs/scenarios.md has the language.",
		Example: "  gcrig scenario overflow\n" +
			"  gcrig scenario tenure --collector cms -XX:MaxTenuringThreshold=3\n" +
			"  echo 'keep 6m as a; drop a; gc; show' | gcrig scenario - --collector serial\n" +
			"  gcrig scenario overflow --text > mine.txt",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one scenario: a file, a name from gcrig list scenarios, or - for standard input")
			}
			return nil
		},
	}
	jvm, set := addJVMFlags(cmd), cmd.Flags()
	addVerboseFlag(cmd, jvm, verboseClass)
	set.StringVar(&setup.Collector, "collector", "", "the collector's `name` (default: the scenario's, or else g1)")
	set.Var((*sizeFlag)(&setup.Heap), "heap", "all object memory, as -Xmx (default: the scenario's, or else 100m)")
	set.IntVar(&setup.Cores, "sim", scenario.DefaultCores, "the virtual `cores` of the simulated clock, on which every scenario runs")
	set.BoolVar(&setup.Verify, "verify", false, "check the heap around each collection")
	set.BoolVar(&showText, "text", false, "print a shipped scenario, and do not play it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		out := cmd.OutOrStdout()
		if showText {
			text, err := scenario.Text(args[0])
			fmt.Fprint(out, text)
			return err
		}
		if setup.Flags = *jvm; setup.Cores < 1 {
			return fmt.Errorf("--sim cannot be %d: use 1 or more", setup.Cores)
		}
		s, err := openScenario(args[0], cmd.InOrStdin())
		if err != nil {
			return err
		}
		performance, err := s.Prepare(known, setup)
		if err != nil {
			return err
		}
		if performance.PrintFlags {
			fmt.Fprintln(out, performance.Flags())
		}
		status, err := performance.Play(cmd.Context(), performance.Printer(out))
		if !scenario.Misused(err) {
			err = statusError(status, err)
		}
		return errors.Join(err, performance.Close())
	}
	return cmd
}

func openScenario(name string, stdin io.Reader) (*scenario.Scenario, error) {
	if name == "-" {
		return scenario.Parse("standard input", stdin)
	}
	return scenario.Open(name)
}

func listScenarios(w io.Writer) {
	for _, name := range scenario.Shipped() {
		text, _ := scenario.Text(name)
		summary, _, _ := strings.Cut(text, "\n")
		fmt.Fprintf(w, "%s\t%s\n", name, strings.TrimPrefix(summary, "# "))
	}
}
