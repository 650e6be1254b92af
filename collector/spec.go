// Package collector says how a collector is registered. Each package beneath it
// is one collector, composed from the parts in kit.
package collector

import (
	"fmt"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Spec registers a collector.
type Spec struct {
	Name    string
	Summary string
	// Flag is the HotSpot switch that selects it, such as UseG1GC, if there is one.
	Flag string
	// Options is what it accepts beside mutator.WorldOptions.
	Options option.List
	// GangSwitch, if not nil, is the option without which it has one worker, however many are allowed.
	GangSwitch *option.Info
	Faults     []*mutator.Fault
	// FaultModes gives the mode that a fault lies in. A fault that is not here lies in all.
	FaultModes map[*mutator.Fault]option.Mode
	// New reads the options and lays out w's arena.
	New func(w *mutator.World) (mutator.Collector, error)

	// Stress gives options that suit a tiny heap and reach rare paths. pick(n) is
	// a random number below n.
	Stress func(heap region.Bytes, pick func(n int) int) map[string]string
	// Paths names the kinds, causes, phases and counters that stress should reach.
	Paths []string
	// Leaks reports whether garbage may outlast any number of collections. It may be nil.
	Leaks func(*option.Set) bool
}

// Accepted returns all options that the collector accepts.
func (s Spec) Accepted() option.List { return append(mutator.WorldOptions(), s.Options...) }

// CheckFault returns an error if the options switch off the code that a fault lies in.
func (s Spec) CheckFault(fault *mutator.Fault, options *option.Set) error {
	if mode, ok := s.FaultModes[fault]; ok && !mode.Holds(options) {
		return fmt.Errorf("the fault %s would do nothing: it needs %v", fault.Name, mode)
	}
	return nil
}
