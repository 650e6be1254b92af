package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gcrig/gcrig/mutator/option"
)

// explainFlag rewords pflag's errors to say what would be right.
func explainFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		typed := "--" + unknown.GetSpecifiedName()
		if short := unknown.GetSpecifiedShortnames(); short != "" {
			typed = "-" + short
		}
		return fmt.Errorf("no flag %q: the nearest is --%s, and %s --help shows them all", typed, option.Nearest(strings.TrimLeft(typed, "-"), names), cmd.CommandPath())
	}
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag := invalid.GetFlag()
	if _, number := errors.AsType[*strconv.NumError](err); number {
		if values, known := map[string]string{
			"int": "a whole number", "int64": "a whole number", "uint64": "a whole number from 0 up", "float64": "a number", "bool": "true or false",
		}[flag.Value.Type()]; known {
			return fmt.Errorf("--%s cannot be %q: it takes %s", flag.Name, invalid.GetValue(), values)
		}
	}
	return fmt.Errorf("--%s: %w", flag.Name, invalid.Unwrap())
}

// explainCommand returns err, or one line in its place if args name no command.
func explainCommand(root *cobra.Command, args []string, err error) error {
	if _, _, unknown := root.Find(args); unknown == nil {
		return err
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return fmt.Errorf("no command %q: use one of %s", args[0], strings.Join(names, ", "))
}

// onlyFlags refuses a bare word, which is usually a value that has lost its flag.
func onlyFlags(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%q belongs to no flag: write --NAME=%s, with a flag from %s --help", args[0], args[0], cmd.CommandPath())
	}
	return nil
}
