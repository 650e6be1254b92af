package stress

import (
	"fmt"
	"io"
	"maps"
	"slices"
)

// Tell writes the story of a failure that config found, and the command that
// replays it. program is the name of one that knows the collector.
func (f *Failure) Tell(out io.Writer, program string, config Config) {
	fmt.Fprintf(out, "%s fails at seed %d. The program had %d operations, shrunk to %d operations.\n\n", config.Collector.Name, f.Seed, f.Generated, f.Ops)
	for _, line := range f.Story {
		fmt.Fprintln(out, " ", line)
	}
	fmt.Fprintf(out, "\n%v\n\nIts set-up: -Xmx%v%s\n", f.Err, f.Heap, jvmForm(f.Options))
	replay := program + " stress --collector " + config.Collector.Name
	if config.Fault != nil {
		replay += " --fault " + config.Fault.Name
	}
	if config.Real {
		replay += " --real"
	}
	fmt.Fprintf(out, "Replay: %s --first-seed %d --seeds 1%s\n", replay, f.Seed, jvmForm(config.Options))
}

func jvmForm(options map[string]string) (flags string) {
	for _, name := range slices.Sorted(maps.Keys(options)) {
		flags += fmt.Sprintf(" -XX:%s=%s", name, options[name])
	}
	return flags
}
