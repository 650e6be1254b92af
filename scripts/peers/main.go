// Command peers runs the standard workloads on gcrig and on real JVMs, turn
// about and on equal terms, and prints gcrig's figures as ratios of HotSpot's.
// Run it from the repository: go run ./scripts/peers --help. docs/jvm.md gives the terms.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// settings is the command line.
type settings struct {
	collectors, workloads []string
	scale                 string
	repeats               int
	mutators, gcThreads   int // 0 keeps the default
	seed                  string
	sizeFactor            float64
	best                  bool
	jdk25, jdk11          string
	gcrig, keep           string
	options               []string      // -XX:..., for both sides
	goal                  time.Duration // MaxGCPauseMillis, or 0
}

func parseSettings(args []string) (*settings, error) {
	s := &settings{}
	flags := pflag.NewFlagSet("go run ./scripts/peers [flags] [-XX:Name=value ...]", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringSliceVar(&s.collectors, "collectors", []string{"serial", "parallel", "cms", "g1", "zgc"}, "gcrig's collectors")
	flags.StringSliceVar(&s.workloads, "workloads", workloads, "workloads")
	flags.StringVar(&s.scale, "scale", "standard", "small or standard")
	flags.IntVar(&s.repeats, "repeats", 3, "runs on each side, of which the median counts")
	flags.IntVar(&s.mutators, "mutators", 0, "mutators; the heap grows in proportion, except for graph (default: the case's)")
	flags.IntVar(&s.gcThreads, "gc-threads", 0, "ParallelGCThreads (default: each side's own)")
	flags.StringVar(&s.seed, "seed", "", "the workloads' seed (default: the case's)")
	flags.Float64Var(&s.sizeFactor, "size-factor", 1, "multiplies the live set, the heap and the work; trees take the nearest power of two")
	flags.BoolVar(&s.best, "best", false, "also compare gcrig's fastest collector with the fastest of HotSpot's six")
	flags.StringVar(&s.jdk25, "jdk25", os.Getenv("JDK25_HOME"), "`home` of JDK 25, or set JDK25_HOME")
	flags.StringVar(&s.jdk11, "jdk11", os.Getenv("JDK11_HOME"), "`home` of JDK 11, for CMS, or set JDK11_HOME")
	flags.StringVar(&s.gcrig, "gcrig", "", "a gcrig `executable` (default: build one)")
	flags.StringVar(&s.keep, "keep", "", "a new `folder` in which to keep each run's results or GC log")
	var rest []string
	for _, arg := range args {
		if strings.HasPrefix(arg, "-XX:") {
			s.options = append(s.options, arg)
		} else {
			rest = append(rest, arg)
		}
		if value, ok := strings.CutPrefix(arg, "-XX:MaxGCPauseMillis="); ok {
			ms, err := strconv.Atoi(value)
			if err != nil {
				return nil, fmt.Errorf("%s: give a whole number of milliseconds", arg)
			}
			s.goal = time.Duration(ms) * time.Millisecond
		}
	}
	if err := flags.Parse(rest); err != nil {
		return nil, err
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%q is neither a flag nor a -XX: option", flags.Arg(0))
	}
	return s, s.check()
}

func (s *settings) check() error {
	for _, workload := range s.workloads {
		if !slices.Contains(workloads, workload) {
			return fmt.Errorf("no workload %q; choose from %s", workload, strings.Join(workloads, ", "))
		}
	}
	for _, collector := range s.collectors {
		if !s.best && !slices.Contains(hotSpotCollectors, collector) {
			return fmt.Errorf("HotSpot has no collector %q; compare it by --best", collector)
		}
	}
	switch {
	case s.scale != "small" && s.scale != "standard":
		return errors.New("--scale is small or standard")
	case s.repeats < 1 || s.mutators < 0 || s.gcThreads < 0 || !(s.sizeFactor > 0):
		return errors.New("--repeats, --mutators, --gc-threads and --size-factor are positive")
	case s.jdk25 == "":
		return errors.New("give the home of JDK 25 by --jdk25 or JDK25_HOME")
	case s.jdk11 == "" && slices.Contains(s.peers(), "cms"):
		return errors.New("give the home of JDK 11, which has CMS, by --jdk11 or JDK11_HOME")
	}
	return nil
}

// peers returns the HotSpot collectors to run.
func (s *settings) peers() []string {
	if s.best {
		return hotSpotCollectors
	}
	return s.collectors
}

// errFaults means that the tables were printed, but some runs failed or disagree.
var errFaults = errors.New("some runs failed or did different work")

func benchmark(ctx context.Context, s *settings) error {
	dir := s.keep
	var err error
	if dir == "" {
		dir, err = os.MkdirTemp("", "peers")
		defer os.RemoveAll(dir) //nolint:errcheck // Only scratch files.
	} else {
		err = os.Mkdir(dir, 0o777)
	}
	if err != nil {
		return err
	}
	b := &bench{settings: s, dir: dir, samples: map[contender][]sample{}, failed: map[contender]bool{}}
	if err := b.build(ctx); err != nil {
		return err
	}
	for _, workload := range s.workloads {
		if err := b.measure(ctx, workload); err != nil {
			return err
		}
		b.checkWork(workload)
	}
	if err := b.report(os.Stdout); err != nil || len(b.faults) == 0 {
		return err
	}
	return errFaults
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	s, err := parseSettings(os.Args[1:])
	if err == nil {
		err = benchmark(ctx, s)
	}
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	fmt.Fprintln(os.Stderr, "peers:", err)
	if errors.Is(err, errFaults) {
		return 1
	}
	return 2
}

func main() { os.Exit(run()) }
