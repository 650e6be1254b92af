package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
)

// lists prints each kind of thing one a line, the name first.
func lists(known catalogue.Catalogue) map[string]func(io.Writer) {
	return map[string]func(io.Writer){
		"collectors": func(w io.Writer) {
			for _, spec := range known.Collectors {
				fmt.Fprintf(w, "%s\t%s\n", spec.Name, spec.Summary)
			}
		},
		"workloads": func(w io.Writer) {
			for _, spec := range known.Workloads {
				fmt.Fprintf(w, "%s\t%s\n", spec.Name, spec.Summary)
			}
		},
		"options": func(w io.Writer) {
			for _, entry := range known.Options() {
				o := entry.Item
				fmt.Fprintf(w, "%s\t%s. Default: %s. Takes %s. For %s.\n", o.Name, o.Help, o.Default, o.Values, strings.Join(entry.Owners, ", "))
			}
		},
		"scenarios": listScenarios,
		"papers":    listPapers,
		"faults": func(w io.Writer) {
			for _, entry := range known.Faults() {
				fmt.Fprintf(w, "%s\t%s\t%s\n", entry.Item.Name, strings.Join(entry.Owners, ","), entry.Item.Effect)
			}
		},
	}
}

func listCommand(known catalogue.Catalogue) *cobra.Command {
	printers := lists(known)
	kinds := slices.Sorted(maps.Keys(printers))
	return &cobra.Command{
		Use:       "list " + strings.Join(kinds, "|"),
		Short:     "List what can be named, one a line",
		Example:   "  gcrig list options | grep G1",
		ValidArgs: kinds,
		RunE: func(cmd *cobra.Command, args []string) error {
			printer, ok := printers[strings.ToLower(strings.Join(args, " "))]
			if !ok {
				return fmt.Errorf("cannot list %q: use one of %s", strings.Join(args, " "), strings.Join(kinds, ", "))
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			printer(table)
			return table.Flush()
		},
	}
}
