package plan

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/workload"
)

// openOnce returns known with workloads that read each input once, however many runs name it.
func openOnce(known catalogue.Catalogue) catalogue.Catalogue {
	known.Workloads = slices.Clone(known.Workloads)
	for i, original := range known.Workloads {
		if original.Open == nil {
			continue
		}
		opened := map[string]workload.Spec{}
		known.Workloads[i].Open = func(spec *workload.Spec, path string) error {
			if _, done := opened[path]; !done {
				if err := original.Open(spec, path); err != nil {
					return err
				}
				opened[path] = *spec
			}
			*spec = opened[path]
			return nil
		}
	}
	return known
}

// crossInputs gives each input to each run whose workload is made from a file.
func (p *Plan) crossInputs(runs []Run, inputs []string) (product []Run, err error) {
	paths := slices.Clone(inputs)
	for i, path := range paths {
		if paths[i], err = p.locate(path); err != nil {
			return nil, err
		}
	}
	used := len(inputs) == 0
	for i, r := range runs {
		switch spec, _ := p.Known.Workload(r.Config.Workload); {
		case spec.Open == nil:
			product = append(product, r)
		case len(inputs) == 0:
			return nil, fmt.Errorf(`the workload %s is made from a file: add input = "FILE"`, spec.Name)
		default:
			used, product = true, append(product, cross(runs[i:i+1], paths, func(r *Run, path string) { r.Config.Input = path })...)
		}
	}
	if !used {
		return nil, errors.New("input would do nothing: none of these workloads is made from a file")
	}
	return product, nil
}

// locate returns the absolute path of a file that the plan names.
func (p *Plan) locate(path string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Abs(filepath.Join(filepath.Dir(p.source.name), path))
}

// setCosts gives the cost table in a file, if one is named, to the simulated runs.
func (p *Plan) setCosts(runs []Run, path string) error {
	if path == "" {
		return nil
	}
	if !slices.ContainsFunc(runs, func(r Run) bool { return r.Config.SimCores > 0 }) {
		return errors.New(`costs would do nothing on the real clock: add clock = "sim:2"`)
	}
	path, err := p.locate(path)
	if err != nil {
		return err
	}
	costs, err := run.ReadCosts(path)
	for i := range runs {
		if runs[i].Config.SimCores > 0 {
			runs[i].Config.Costs = costs
		}
	}
	return err
}
