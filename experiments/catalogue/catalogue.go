// Package catalogue lists the collectors and workloads that a command knows. It is
// a plain value, so a program of one's own appends to it and edits nothing here.
package catalogue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/mutator/workload"
)

// Catalogue is the things that can be named on a command line or in a plan.
type Catalogue struct {
	Collectors []collector.Spec
	Workloads  []workload.Spec
}

func find[T collector.Spec | workload.Spec | *mutator.Fault](what, name string, items []T, nameOf func(T) string) (found T, err error) {
	names := make([]string, len(items))
	matches := 0
	for i, item := range items {
		if names[i] = nameOf(item); strings.EqualFold(names[i], name) {
			found, matches = item, matches+1
		}
	}
	switch {
	case matches == 1:
		return found, nil
	case matches > 1:
		return found, fmt.Errorf("more than one %s is called %q: give each a name of its own", what, name)
	case len(names) == 0:
		return found, fmt.Errorf("no %s %q: it has none", what, name)
	}
	return found, fmt.Errorf("no %s %q: use one of %s", what, name, strings.Join(names, ", "))
}

// Collector returns the collector with a name in any letter case.
func (c Catalogue) Collector(name string) (collector.Spec, error) {
	return find("collector", name, c.Collectors, func(s collector.Spec) string { return s.Name })
}

// Workload returns the workload with a name in any letter case.
func (c Catalogue) Workload(name string) (workload.Spec, error) {
	return find("workload", name, c.Workloads, func(s workload.Spec) string { return s.Name })
}

// Fault returns one of a collector's faults, or nil if name is empty.
func Fault(spec collector.Spec, name string) (*mutator.Fault, error) {
	if name == "" {
		return nil, nil
	}
	return find(spec.Name+" fault", name, spec.Faults, func(f *mutator.Fault) string { return f.Name })
}

// Entry is an option or a fault, and the collectors or workloads that have it.
type Entry[T interface{ *option.Info | *mutator.Fault }] struct {
	Item   T
	Owners []string
}

func own[T *option.Info | *mutator.Fault](entries []Entry[T], owner string, items []T) []Entry[T] {
	for _, item := range items {
		i := slices.IndexFunc(entries, func(e Entry[T]) bool { return e.Item == item })
		if i < 0 {
			i, entries = len(entries), append(entries, Entry[T]{Item: item})
		}
		entries[i].Owners = append(entries[i].Owners, owner)
	}
	return entries
}

// Faults returns every fault.
func (c Catalogue) Faults() (entries []Entry[*mutator.Fault]) {
	for _, spec := range c.Collectors {
		entries = own(entries, spec.Name, spec.Faults)
	}
	return entries
}

// Options returns every option, in order of name.
func (c Catalogue) Options() (entries []Entry[*option.Info]) {
	for _, spec := range c.Collectors {
		entries = own(entries, spec.Name, spec.Accepted())
	}
	for _, spec := range c.Workloads {
		entries = own(entries, spec.Name, spec.Options)
	}
	slices.SortStableFunc(entries, func(a, b Entry[*option.Info]) int { return strings.Compare(a.Item.Name, b.Item.Name) })
	return entries
}

// Refuse explains why an option that user does not accept cannot be set.
func (c Catalogue) Refuse(name, user string) error {
	var names, owners []string
	for _, entry := range c.Options() {
		if names = append(names, entry.Item.Name); strings.EqualFold(entry.Item.Name, name) {
			owners = append(owners, entry.Owners...)
		}
	}
	if len(owners) > 0 {
		return fmt.Errorf("%s would do nothing with %s: it is an option of %s", name, user, strings.Join(owners, ", "))
	}
	return fmt.Errorf("no option %q: the nearest is %s, and gcrig list options shows them all", name, option.Nearest(name, names))
}
