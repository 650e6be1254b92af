package scenario

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

// The defaults of a scenario.
const (
	defaultHeap  = 100 * region.MiB
	DefaultCores = 2
)

// Setup is what the user says beside the scenario. It overrides what the scenario says.
type Setup struct {
	Collector string
	Heap      region.Bytes
	Flags     []string // In HotSpot's form.
	Cores     int      // Simulated ones.
	Verify    bool
}

// Performance is a scenario with a heap and a collector, ready to play once.
type Performance struct {
	*run.Run
	// PrintFlags says that -XX:+PrintCommandLineFlags was given.
	PrintFlags bool
	player     *player
}

// Flags returns those that the scenario gives a collector, in order.
func (s *Scenario) Flags(collector string) (flags []string) {
	for _, line := range s.settings {
		if line.appliesTo(collector) {
			flags = append(flags, line.flags...)
		}
	}
	return flags
}

func (s setting) appliesTo(collector string) bool {
	return len(s.collectors) == 0 || slices.Contains(s.collectors, strings.ToLower(collector))
}

// apply returns c with flags applied.
func apply(known catalogue.Catalogue, c run.Config, flags []string) (run.Config, error) {
	flags, _ = run.CutPrintFlags(flags)
	err := c.ApplyJVMFlags(known, flags)
	return c, err
}

// Prepare makes the heap and the collector. The caller must Close the result.
func (s *Scenario) Prepare(known catalogue.Catalogue, setup Setup) (*Performance, error) {
	p := &player{Scenario: s}
	known.Workloads = append(slices.Clone(known.Workloads), workload.Spec{
		Name: "a scenario", Small: workload.Case{Mutators: 1, Heap: defaultHeap},
		New: func(w *mutator.World, _ workload.Params) (workload.Program, error) {
			body := func(m *mutator.Mutator, _ int, _ *workload.Rng) int64 { p.main(m); return 0 }
			return workload.Program{Body: body}, p.prepare(w)
		},
	})
	config, err := s.config(known, setup)
	if err != nil {
		return nil, err
	}
	plan, err := config.Resolve(known)
	if err != nil {
		return nil, err
	}
	r, err := run.New(plan)
	if err != nil {
		return nil, s.blame(err, plan.Collector.Name)
	}
	_, printFlags := run.CutPrintFlags(append(s.Flags(plan.Collector.Name), setup.Flags...))
	return &Performance{r, printFlags, p}, nil
}

// config lays the user's choices over the scenario's.
func (s *Scenario) config(known catalogue.Catalogue, setup Setup) (run.Config, error) {
	c, err := apply(known, run.Config{Workload: "a scenario", Collector: setup.Collector, Heap: setup.Heap, SimCores: cmp.Or(setup.Cores, DefaultCores)}, setup.Flags)
	if err != nil {
		return c, err
	}
	if setup.Verify {
		c.Verify = run.VerifyPauses
	}
	usual, err := s.usualCollector(known)
	if err != nil {
		return c, err
	}
	plan, err := run.Config{Workload: c.Workload, Collector: cmp.Or(c.Collector, usual)}.Resolve(known)
	if err != nil {
		return c, err
	}
	c.Collector = plan.Collector.Name

	var own run.Config
	var flags []string
	for _, line := range s.settings {
		if !line.appliesTo(c.Collector) {
			continue
		}
		flags = append(flags, line.flags...)
		if own, err = apply(known, run.Config{Workload: c.Workload}, flags); err == nil {
			own.Collector = c.Collector
			_, err = own.Resolve(known)
		}
		if err != nil {
			return c, line.wrap(err)
		}
	}
	c.Heap = cmp.Or(c.Heap, own.Heap)
	given := slices.Collect(maps.Keys(c.Options))
	for name, value := range own.Options {
		if !slices.ContainsFunc(given, func(other string) bool { return strings.EqualFold(name, other) }) {
			c.Options[name] = value
		}
	}
	return c, nil
}

// usualCollector checks the collectors that the scenario names, and returns the one that it chooses, if any.
func (s *Scenario) usualCollector(known catalogue.Catalogue) (string, error) {
	var chosen run.Config
	lines := s.settings
	if s.collector != nil {
		chosen.Collector, lines = s.collector.collectors[0], append([]setting{*s.collector}, lines...)
	}
	var general []string
	for _, line := range lines {
		for _, name := range line.collectors {
			if _, err := known.Collector(name); err != nil {
				return "", line.wrap(err)
			}
		}
		if len(line.collectors) == 0 {
			general = append(general, line.flags...)
			c, err := apply(known, run.Config{Collector: chosen.Collector}, general)
			if err != nil {
				return "", line.wrap(err)
			}
			chosen.Collector = c.Collector
		}
	}
	return chosen.Collector, nil
}

// blame gives the error of a collector the line that sets the option that it begins with, if there is one.
func (s *Scenario) blame(err error, collector string) error {
	option, _, _ := strings.Cut(strings.ToLower(err.Error()), " ")
	for _, line := range slices.Backward(s.settings) {
		if line.appliesTo(collector) && slices.ContainsFunc(line.flags, func(flag string) bool {
			name, _, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(flag, "-XX:"), "+-"), "=")
			return strings.ToLower(name) == option
		}) {
			return line.wrap(err)
		}
	}
	return err
}

// Play plays the scenario, and tells of each event. Its error is an *Error, and its status says of what sort.
func (p *Performance) Play(ctx context.Context, tell func(Event)) (results.Status, error) {
	p.player.tell = tell
	outcome := p.Execute(ctx)
	p.player.flush()
	if outcome.Err == nil {
		return results.StatusOK, nil
	}
	return outcome.Results.Runs[0].Status, place{p.player.Name, p.player.line}.wrap(outcome.Err)
}

// Misused reports whether an error of Play is the scenario's own fault.
func Misused(err error) bool { return errors.Is(err, errMisuse) }
