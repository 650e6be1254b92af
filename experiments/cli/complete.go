package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/experiments/scenario"
)

// addCompletions has the shell complete the names that root's commands take.
func addCompletions(root *cobra.Command, known catalogue.Catalogue) {
	var collectors, workloads []string
	for _, spec := range known.Collectors {
		collectors = append(collectors, cobra.CompletionWithDesc(spec.Name, spec.Summary))
	}
	for _, spec := range known.Workloads {
		workloads = append(workloads, cobra.CompletionWithDesc(spec.Name, spec.Summary))
	}
	byFlag := map[string]cobra.CompletionFunc{
		"collector": oneOf(collectors...),
		"workload":  oneOf(workloads...),
		"scale":     oneOf("tiny", "small", "standard"),
		"verify":    oneOf(string(run.VerifyPauses), string(run.VerifyMoving)),
		"profile":   oneOf(profileKinds()...),
		"fault":     completeFault(known),
	}
	for _, cmd := range root.Commands() {
		for name, complete := range byFlag {
			if cmd.Flags().Lookup(name) != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
			}
		}
		if cmd.Name() == "scenario" {
			cmd.ValidArgsFunction = cobra.FixedCompletions(scenario.Shipped(), cobra.ShellCompDirectiveDefault)
		}
	}
}

func oneOf(names ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
}

// completeFault offers the faults of the collector that has been typed, or else all.
func completeFault(known catalogue.Catalogue) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		typed, _ := cmd.Flags().GetString("collector")
		for _, entry := range known.Faults() {
			if typed == "" || slices.Contains(entry.Owners, strings.ToLower(typed)) {
				names = append(names, cobra.CompletionWithDesc(entry.Item.Name, entry.Item.Effect))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
