package run

import (
	"maps"
	"slices"
	"strings"
)

// CutPrintFlags takes -XX:+PrintCommandLineFlags and its opposite out of flags, and reports whether it is on.
func CutPrintFlags(flags []string) (others []string, on bool) {
	for _, flag := range flags {
		switch strings.ToLower(flag) {
		case "-xx:+printcommandlineflags", "-xx:printcommandlineflags=true":
			on = true
		case "-xx:-printcommandlineflags", "-xx:printcommandlineflags=false":
			on = false
		default:
			others = append(others, flag)
		}
	}
	return others, on
}

// Flags returns the collector, the heap and every option in force, defaults too, as they are typed.
func (r *Run) Flags() string {
	flags := []string{"--collector=" + r.Collector.Name, "-Xmx" + r.Heap.String()}
	inForce := r.World.Options.InForce()
	for _, name := range slices.Sorted(maps.Keys(inForce)) {
		switch value := inForce[name]; value {
		case "true":
			flags = append(flags, "-XX:+"+name)
		case "false":
			flags = append(flags, "-XX:-"+name)
		default:
			flags = append(flags, "-XX:"+name+"="+value)
		}
	}
	return strings.Join(flags, " ")
}
