package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// sizeFlag is the size of a heap.
type sizeFlag region.Bytes

func (s *sizeFlag) Type() string   { return "size" }
func (s *sizeFlag) String() string { return region.Bytes(*s).String() }

func (s *sizeFlag) Set(text string) error {
	size, err := option.ParseSize(text)
	if *s = sizeFlag(size); err != nil {
		return err
	}
	return region.CheckHeap(size)
}

// jvmFlags gathers the arguments in HotSpot's form: to pflag, each is -X with a value.
type jvmFlags []string

func addJVMFlags(cmd *cobra.Command) *jvmFlags {
	flags := new(jvmFlags)
	cmd.Flags().VarP(flags, "jvm-flag", "X", "a `flag` in HotSpot's form: -Xmx1g, -Xmn256m, -XX:+UseG1GC, -XX:Name=value")
	return flags
}

func (f *jvmFlags) Type() string   { return "flag" }
func (f *jvmFlags) String() string { return "" }

func (f *jvmFlags) Set(rest string) error {
	*f = append(*f, "-X"+rest)
	return nil
}

// verboseFlag is HotSpot's -verbose:KIND, which to pflag is -v with a value.
type verboseFlag struct{ *jvmFlags }

const verboseClass = "-verbose:`class` prints each class that is loaded or unloaded"

func addVerboseFlag(cmd *cobra.Command, flags *jvmFlags, usage string) {
	cmd.Flags().VarP(verboseFlag{flags}, "verbose", "v", usage)
}

func (f verboseFlag) Set(rest string) error {
	*f.jvmFlags = append(*f.jvmFlags, "-verbose:"+strings.TrimPrefix(rest, "erbose:"))
	return nil
}

// runFlags is the flags that describe a run.
type runFlags struct {
	cmd *cobra.Command
	run.Config
	jvm   *jvmFlags
	size  int
	ops   int64
	seed  uint64
	costs string
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f, set := &runFlags{cmd: cmd, jvm: addJVMFlags(cmd)}, cmd.Flags()
	set.StringVar(&f.Collector, "collector", "", "the collector's `name` (default g1)")
	set.StringVar(&f.Workload, "workload", "", "the workload's `name` (default cache)")
	set.StringVar(&f.Input, "input", "", "the heap dump `file` of --workload heapdump")
	set.StringVar(&f.Scale, "scale", "", "tiny, small or standard: the `case` that gives the heap, mutators, size and ops (default small)")
	set.Var((*sizeFlag)(&f.Heap), "heap", "all object memory, as -Xmx, such as 192m")
	set.IntVar(&f.Mutators, "mutators", 0, "the number of mutator threads")
	set.IntVar(&f.GCThreads, "gc-threads", 0, "the most workers that a pause may use (default: one a core)")
	set.IntVar(&f.size, "size", 0, "the size of the live data, in the workload's unit")
	set.Int64Var(&f.ops, "ops", 0, "the operations of each mutator")
	set.Uint64Var(&f.seed, "seed", 1, "seeds the workload, and the simulator")
	set.StringVar((*string)(&f.Verify), "verify", "", "check the heap around each collection; --verify=moving checks the workload for stale references")
	set.Lookup("verify").NoOptDefVal = string(run.VerifyPauses)
	set.StringVar(&f.Fault, "fault", "", "put back the known bug of this `name`")
	set.IntVar(&f.SimCores, "sim", 0, "run on the simulated clock, with this many virtual `cores`")
	set.StringVar(&f.costs, "costs", "", "the simulated clock's cost table, a `file` from gcrig calibrate")
	return f
}

func (f *runFlags) config(known catalogue.Catalogue) (run.Config, error) {
	config, set := f.Config, f.cmd.Flags()
	for _, name := range []string{"mutators", "gc-threads", "sim"} {
		if n, _ := set.GetInt(name); set.Changed(name) && n < 1 {
			return config, fmt.Errorf("--%s cannot be %d: use 1 or more", name, n)
		}
	}
	if config.Seed = &f.seed; set.Changed("size") {
		config.Size = &f.size
	}
	if set.Changed("ops") {
		config.Ops = &f.ops
	}
	var err error
	if config.Costs, err = run.ReadCosts(f.costs); err == nil {
		err = config.ApplyJVMFlags(known, *f.jvm)
	}
	return config, err
}
