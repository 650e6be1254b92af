// Package run runs one workload under one collector, and turns what happened into results.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/restless"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// MaxMutators is the most mutators that a run can have.
const MaxMutators = 1024

const defaultCollector = "g1"

// Verify says how a run is checked.
type Verify string

// The modes.
const (
	VerifyOff    Verify = ""
	VerifyPauses Verify = "pauses" // The heap is checked around each collection.
	VerifyMoving Verify = "moving" // Package restless takes the collector's place, to check the workload.
)

// Config describes a run. What is left zero or nil takes its default.
type Config struct {
	Collector string // g1.
	Workload  string // cache.
	Input     string // The file of a workload that is made from one.
	Scale     string // tiny, small or standard. It gives the defaults of the next four.
	Heap      region.Bytes
	Mutators  int
	Size      *int
	Ops       *int64
	Seed      *uint64 // 1.
	// GCThreads is the most workers that a pause may use.
	GCThreads int
	// Options holds the collector's and the workload's, by name.
	Options map[string]string
	Verify  Verify
	Fault   string
	// SimCores, if not zero, puts the run on the simulated clock, which charges Costs.
	SimCores int
	Costs    *sched.Costs
}

// Plan is a Config that has been checked, with its defaults filled in.
type Plan struct {
	Config
	Collector collector.Spec
	Workload  workload.Spec
	Params    workload.Params
	Fault     *mutator.Fault
}

func orElse[T int | int64 | uint64](given *T, fallback T) T {
	if given != nil {
		return *given
	}
	return fallback
}

// Resolve checks c against a catalogue. It maps no memory, so a few errors are left for New to find.
func (c Config) Resolve(known catalogue.Catalogue) (p Plan, err error) {
	p.Config = c
	if p.Collector, err = c.collector(known); err != nil {
		return p, err
	}
	if p.Workload, err = known.Workload(cmp.Or(c.Workload, "cache")); err != nil {
		return p, err
	}
	if p.Fault, err = catalogue.Fault(p.Collector, c.Fault); err != nil {
		return p, err
	}
	if err := c.openInput(&p.Workload); err != nil {
		return p, err
	}
	scale, err := c.scale(p.Workload)
	if err != nil {
		return p, err
	}
	p.Params = workload.Params{
		Mutators: cmp.Or(c.Mutators, scale.Mutators),
		Size:     orElse(c.Size, scale.Size), Ops: orElse(c.Ops, scale.Ops), Seed: orElse(c.Seed, 1),
	}
	switch {
	case p.Params.Mutators < 1 || p.Params.Mutators > MaxMutators:
		return p, fmt.Errorf("%d mutators is out of range: use 1 to %d", c.Mutators, MaxMutators)
	case p.Params.Ops < 0:
		return p, fmt.Errorf("ops cannot be %d: use 0 or more", p.Params.Ops)
	case c.SimCores < 0 || c.SimCores > sched.MaxCores:
		return p, fmt.Errorf("%d simulated cores is out of range: use 1 to %d", c.SimCores, sched.MaxCores)
	case c.GCThreads < 0 || c.GCThreads > sched.MaxCores:
		return p, fmt.Errorf("%d GC threads is out of range: use 1 to %d", c.GCThreads, sched.MaxCores)
	case c.Costs != nil && c.SimCores == 0:
		return p, errors.New("a cost table would do nothing on the real clock: add --sim")
	}
	// More mutators than the case has need more room.
	p.Heap = cmp.Or(c.Heap, min(region.MaxHeap, scale.Heap*region.Bytes(max(p.Params.Mutators, scale.Mutators))/region.Bytes(scale.Mutators)))
	if err := region.CheckHeap(p.Heap); err != nil {
		return p, err
	}
	return p, p.resolveOptions(known)
}

func (c Config) collector(known catalogue.Catalogue) (collector.Spec, error) {
	switch c.Verify {
	case VerifyOff, VerifyPauses:
		return known.Collector(cmp.Or(c.Collector, defaultCollector))
	case VerifyMoving:
		if c.Collector != "" {
			return collector.Spec{}, errors.New("--verify=moving checks the workload, with a collector of its own: leave out the collector")
		}
		return restless.Spec, nil
	}
	return collector.Spec{}, fmt.Errorf("no way to verify called %q: use %s or %s", c.Verify, VerifyPauses, VerifyMoving)
}

func (c Config) openInput(spec *workload.Spec) error {
	switch {
	case spec.Open != nil && c.Input != "":
		return spec.Open(spec, c.Input)
	case spec.Open != nil:
		return fmt.Errorf("the workload %s needs --input FILE", spec.Name)
	case c.Input != "":
		return fmt.Errorf("--input would do nothing with %s: it is for --workload heapdump", spec.Name)
	}
	return nil
}

func (c Config) scale(spec workload.Spec) (workload.Case, error) {
	usual := "small"
	if c.Verify == VerifyMoving {
		usual = "tiny"
	}
	scale, known := map[string]workload.Case{"tiny": spec.Tiny, "small": spec.Small, "standard": spec.Standard}[strings.ToLower(cmp.Or(c.Scale, usual))]
	if !known {
		return scale, fmt.Errorf("no scale %q: use tiny, small or standard", c.Scale)
	}
	return scale, nil
}

func (p *Plan) accepted() option.List {
	return slices.Concat(p.Collector.Accepted(), p.Workload.Options)
}

func (p *Plan) resolveOptions(known catalogue.Catalogue) error {
	given, accepted, threads := p.Options, p.accepted(), kit.ParallelGCThreads.Name
	p.Options = map[string]string{}
	if p.GCThreads > 0 && accepted.Find(threads) != nil {
		p.Options[threads] = strconv.Itoa(p.GCThreads)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		info := accepted.Find(name)
		if info == nil && strings.EqualFold(name, threads) && given[name] == "1" {
			continue // That is how many it has.
		}
		if info == nil {
			return known.Refuse(name, p.Collector.Name+" and "+p.Workload.Name)
		}
		value, err := info.Check(given[name])
		if err != nil {
			return err
		}
		if earlier, set := p.Options[info.Name]; set && earlier != value {
			return fmt.Errorf("%s is given as both %s and %s", info.Name, earlier, value)
		}
		p.Options[info.Name] = value
	}
	if gang := p.Collector.GangSwitch; gang != nil && p.Options[gang.Name] != "true" && (p.GCThreads > 0 || p.Options[threads] == "1") {
		delete(p.Options, threads)
	}
	return nil
}
