package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/sched"
)

// BlockColumn is the column of runs.csv that names a run's block, if the plan has blocks.
const BlockColumn = "block"

// Run is one planned run.
type Run struct {
	ID     int
	Repeat int // From 1.
	// Cell numbers its settings from 0. Its repeats share the number.
	Cell int
	// Comparison numbers, from 0, the runs that do the same work under the same conditions.
	Comparison int
	// Config has no heap if Factor is set.
	Config run.Config
	// Factor, if not zero, multiplies the least heap in which Minimum completes.
	Factor  float64
	Minimum *run.Config
	Timeout time.Duration
	Varied  map[string]string
}

// String gives the settings of a run, but not its ID and repeat.
func (r Run) String() string {
	text := Describe(r.Config)
	if r.Factor > 0 {
		text += " heap=" + Heap{Factor: r.Factor}.String()
	}
	if block := r.Varied[BlockColumn]; block != "" {
		text += fmt.Sprintf(" block=%q", block)
	}
	return text
}

// Describe gives every setting of a planned run's Config, on one line.
func Describe(c run.Config) string {
	words := []string{c.Collector, c.Workload}
	add := func(given bool, name, value string) {
		if given {
			words = append(words, name+"="+value)
		}
	}
	add(c.Input != "", "input", c.Input)
	add(c.Heap > 0, "heap", c.Heap.String())
	words = append(words, fmt.Sprintf("mutators=%d size=%d ops=%d", c.Mutators, *c.Size, *c.Ops))
	add(c.Seed != nil, "seed", fmt.Sprint(*cmp.Or(c.Seed, new(uint64))))
	add(c.GCThreads > 0, "gc_threads", fmt.Sprint(c.GCThreads))
	add(c.SimCores > 0, "clock", fmt.Sprint("sim:", c.SimCores))
	add(c.Costs != nil, "costs", fmt.Sprint(*cmp.Or(c.Costs, new(sched.Costs))))
	add(c.Verify != run.VerifyOff, "verify", "true")
	add(c.Fault != "", "fault", c.Fault)
	for _, name := range slices.Sorted(maps.Keys(c.Options)) {
		add(true, name, c.Options[name])
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

var errTooMany = fmt.Errorf("the plan has more than the limit of %d runs", MaxRuns)

// Runs lists the runs in order: each of the settings once, then each again, so
// that a slow spell of the machine falls on all alike.
func (p *Plan) Runs() ([]Run, error) {
	if err := p.checkOptions(); err != nil {
		return nil, err
	}
	var runs []Run
	cells, comparisons := map[string]int{}, map[string]int{}
	for _, b := range p.Blocks {
		all, err := p.expand(b)
		if err != nil {
			return nil, p.blockError(b, err)
		}
		for _, r := range all {
			if r, err = p.resolve(b, r); err != nil {
				return nil, p.blockError(b, err)
			}
			before := len(cells)
			if r.Cell = number(cells, r.String()); r.Cell < before {
				continue
			}
			if len(runs)+b.Repeat > MaxRuns {
				return nil, p.blockError(b, errTooMany)
			}
			work := p.work(r.Config)
			work.SimCores, work.Costs, work.Verify, work.Fault = r.Config.SimCores, r.Config.Costs, r.Config.Verify, r.Config.Fault
			r.Comparison = number(comparisons, Describe(work))
			runs = append(runs, b.repeats(r)...)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Repeat - b.Repeat })
	for i := range runs {
		runs[i].ID = results.FirstRunID + i
	}
	return runs, nil
}

func number(numbers map[string]int, key string) int {
	if _, seen := numbers[key]; !seen {
		numbers[key] = len(numbers)
	}
	return numbers[key]
}

func (p *Plan) blockError(b Block, err error) error {
	if b.Name == "" {
		return fmt.Errorf("%s: %w", p.source.name, err)
	}
	return p.source.errorAt(b.at, err)
}

// repeats gives each repeat of a simulated run a seed of its own: with the same one it would repeat exactly.
func (b Block) repeats(r Run) (runs []Run) {
	stride := uint64(1)
	if len(b.Seeds) > 0 {
		stride += slices.Max(b.Seeds) - slices.Min(b.Seeds)
	}
	for r.Repeat = 1; r.Repeat <= b.Repeat; r.Repeat++ {
		if runs = append(runs, r); r.Config.SimCores > 0 {
			r.Config.Seed = new(*r.Config.Seed + stride)
		}
	}
	return runs
}

// accepted returns the options of a collector and of a workload. Either name may be empty.
func (p *Plan) accepted(collector, workload string) (list option.List) {
	if spec, err := p.Known.Collector(collector); err == nil {
		list = spec.Accepted()
	}
	spec, _ := p.Known.Workload(workload)
	return append(list, spec.Options...)
}

// checkOptions refuses a wrong value, and an option that reaches no run.
func (p *Plan) checkOptions() error {
	for _, u := range p.uses {
		used := false
		for i, b := range p.Blocks {
			if u.block >= 0 && u.block != i {
				continue
			}
			var accepted option.List
			for _, name := range b.Collectors {
				accepted = append(accepted, p.accepted(name, "")...)
			}
			for _, name := range b.Workloads {
				accepted = append(accepted, p.accepted("", name)...)
			}
			info := accepted.Find(u.name)
			used = used || info != nil || len(b.Collectors) == 0
			overridden := u.block < 0 && slices.ContainsFunc(p.uses, func(o use) bool { return o.name == u.name && o.block == i })
			if info == nil || overridden {
				continue
			}
			if err := list(new([]string), info.Check)(b.Options[u.name]); err != nil {
				return p.source.errorAt(u.at, err)
			}
		}
		if !used {
			return p.source.errorAt(u.at, p.Known.Refuse(u.name, "these collectors and workloads"))
		}
	}
	return nil
}

// resolve fills in r's defaults, its varied columns and the run that finds its minimum heap.
func (p *Plan) resolve(b Block, r Run) (Run, error) {
	resolved, err := r.Config.Resolve(p.Known)
	if err != nil {
		return r, fmt.Errorf("%s on %s: %w", r.Config.Workload, r.Config.Collector, err)
	}
	c, params := &r.Config, resolved.Params
	c.Scale, c.Heap, c.Mutators, c.Size, c.Ops = "", resolved.Heap, params.Mutators, &params.Size, &params.Ops
	r.Varied, c.Options = map[string]string{}, maps.Clone(c.Options)
	if resolved.Options[kit.ParallelGCThreads.Name] == "" { // It works alone under these options.
		c.GCThreads = 0
		delete(c.Options, kit.ParallelGCThreads.Name)
	}
	for name := range c.Options {
		c.Options[name] = resolved.Options[name]
		if slices.ContainsFunc(p.Blocks, func(other Block) bool {
			return len(other.Options[name]) != 1 || !slices.Equal(other.Options[name], b.Options[name])
		}) {
			r.Varied[name] = c.Options[name]
		}
	}
	if c.Input != "" {
		r.Varied["input"] = filepath.Base(c.Input)
	}
	if b.Name != "" {
		r.Varied[BlockColumn] = b.Name
	}
	if r.Factor == 0 {
		return r, nil
	}
	minimum := p.work(*c)
	if minimum.Collector = b.MinHeapCollector; b.MinHeapCollector == Own {
		minimum.Collector, minimum.Options, minimum.GCThreads, minimum.SimCores = c.Collector, c.Options, c.GCThreads, c.SimCores
	} else if slices.ContainsFunc(b.SimCores, func(cores int) bool { return cores > 0 }) {
		minimum.SimCores = 1 // So that the heap repeats too.
	}
	c.Heap, r.Minimum = 0, &minimum
	_, err = p.Known.Collector(minimum.Collector)
	return r, err
}

// work returns the part of c that belongs to the workload.
func (p *Plan) work(c run.Config) run.Config {
	own, options := p.accepted("", c.Workload), maps.Clone(c.Options)
	maps.DeleteFunc(options, func(name, _ string) bool { return own.Find(name) == nil })
	return run.Config{Workload: c.Workload, Input: c.Input, Mutators: c.Mutators, Size: c.Size, Ops: c.Ops, Options: options}
}
