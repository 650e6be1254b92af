package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
)

// cross gives each run each of the values, if there are any. It stops once there are too many.
func cross[T comparable](runs []Run, values []T, set func(*Run, T)) (product []Run) {
	if len(values) == 0 {
		return runs
	}
	for _, r := range runs {
		for _, value := range values {
			if product = append(product, r); len(product) > MaxRuns {
				return product
			}
			set(&product[len(product)-1], value)
		}
	}
	return product
}

// expand returns a block's cross product. The collectors vary fastest, so that rivals run close together.
func (p *Plan) expand(b Block) ([]Run, error) {
	if len(b.Collectors) == 0 || len(b.Workloads) == 0 {
		return nil, errors.New(`name the collectors and the workloads, like collectors = ["g1"] and workloads = ["cache"]`)
	}
	runs := []Run{{Timeout: b.Timeout, Config: run.Config{Seed: new(uint64(1))}}}
	runs = cross(runs, b.Workloads, func(r *Run, v string) { r.Config.Workload = v })
	runs, err := p.crossInputs(runs, b.Inputs)
	if err != nil {
		return nil, err
	}
	runs = cross(runs, b.Scales, func(r *Run, v string) { r.Config.Scale = v })
	runs = cross(runs, b.Sizes, func(r *Run, v int) { r.Config.Size = &v })
	runs = cross(runs, b.Ops, func(r *Run, v int64) { r.Config.Ops = &v })
	runs = cross(runs, b.Mutators, func(r *Run, v int) { r.Config.Mutators = v })
	runs = cross(runs, b.SimCores, func(r *Run, v int) { r.Config.SimCores = v })
	if err := p.setCosts(runs, b.Costs); err != nil {
		return nil, err
	}
	runs = cross(runs, b.Verify, func(r *Run, v bool) {
		if v {
			r.Config.Verify = run.VerifyPauses
		}
	})
	runs = cross(runs, b.Seeds, func(r *Run, v uint64) { r.Config.Seed = &v })
	runs = cross(runs, b.Heaps, func(r *Run, v Heap) { r.Config.Heap, r.Factor = v.Bytes, v.Factor })
	runs = cross(runs, b.Collectors, func(r *Run, v string) { r.Config.Collector = v })

	runs = crossOption(p, runs, kit.ParallelGCThreads.Name, b.GCThreads, func(r *Run, v int) { r.Config.GCThreads = v })
	for _, name := range slices.Sorted(maps.Keys(b.Options)) {
		runs = crossOption(p, runs, name, b.Options[name], func(r *Run, v string) {
			r.Config.Options = maps.Collect(maps.All(r.Config.Options))
			r.Config.Options[name] = v
		})
	}
	planted := map[string]bool{"": true}
	runs = cross(runs, b.Faults, func(r *Run, name string) {
		spec, _ := p.Known.Collector(r.Config.Collector)
		if _, err := catalogue.Fault(spec, name); err == nil {
			r.Config.Fault, planted[name] = name, true
		}
	})
	if len(runs) > MaxRuns {
		return nil, errTooMany
	}
	if i := slices.IndexFunc(b.Faults, func(name string) bool { return !planted[name] }); i >= 0 {
		return nil, fmt.Errorf("none of these collectors has the fault %s", b.Faults[i])
	}
	return runs, nil
}

// crossOption is cross for the runs that have an option. The others stay as they are.
func crossOption[T comparable](p *Plan, runs []Run, name string, values []T, set func(*Run, T)) (product []Run) {
	has := map[[2]string]bool{}
	for i, r := range runs {
		pair := [2]string{r.Config.Collector, r.Config.Workload}
		if _, seen := has[pair]; !seen {
			has[pair] = p.accepted(pair[0], pair[1]).Find(name) != nil
		}
		if has[pair] {
			product = append(product, cross(runs[i:i+1], values, set)...)
		} else {
			product = append(product, r)
		}
		if len(product) > MaxRuns {
			break
		}
	}
	return product
}
