package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcrig/gcrig/collector/cms"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/parallel"
	"github.com/gcrig/gcrig/collector/serial"
	"github.com/gcrig/gcrig/experiments/catalogue"
)

// choice is a switch, or --collector, that says which collector to use.
type choice struct {
	given string
	// collectors lists those that agree with it. The first is the one that it selects alone.
	collectors []string
	// meaning says why it agrees with no other.
	meaning string
}

// halves returns the switches that choose one generation's collector. Each is also an option of those that agree with it.
func halves() map[string]choice {
	return map[string]choice{
		generation.UseParNew.Name: {
			collectors: []string{serial.Spec.Name, cms.Spec.Name}, meaning: "ParNew can promote only into Serial Old or CMS",
		},
		parallel.UseParallelOld.Name: {
			collectors: []string{parallel.Spec.Name}, meaning: "Parallel Old works only under Parallel Scavenge",
		},
	}
}

// wholeMeaning says why a collector's own switch agrees with no other.
func wholeMeaning(name string) string {
	return cmp.Or(map[string]string{
		serial.Spec.Name:   "Serial is DefNew over Serial Old",
		parallel.Spec.Name: "Parallel Scavenge can promote only into Parallel Old or Serial Old",
		cms.Spec.Name:      "CMS works only under ParNew or DefNew",
	}[name], name+" collects the whole heap itself")
}

// switches are the settings on a command line, by name in lower case.
type switches map[string]string

// is reports whether a switch is given with the value want.
func (s switches) is(name string, want bool) bool {
	value, err := strconv.ParseBool(s[strings.ToLower(name)])
	return err == nil && value == want
}

func (s switches) remove(name string) { delete(s, strings.ToLower(name)) }

// applyCollector selects the collector by its switches, as JDK 8 does, and takes those that are not its options out of given.
func (c *Config) applyCollector(known catalogue.Catalogue, given switches) error {
	parNew, parallelOld := generation.UseParNew.Name, parallel.UseParallelOld.Name
	if given.is(serial.Spec.Flag, true) && given.is(parNew, true) {
		return fmt.Errorf("-XX:+%s and -XX:+%s are two young collectors: give the second alone for ParNew over Serial Old", serial.Spec.Flag, parNew)
	}
	var choices []choice
	if c.Collector != "" {
		spec, err := known.Collector(c.Collector)
		if err != nil {
			return err
		}
		choices = append(choices, choice{"the collector " + spec.Name, []string{spec.Name}, wholeMeaning(spec.Name)})
	}
	for _, spec := range known.Collectors {
		if given.is(spec.Flag, true) {
			choices = append(choices, choice{"-XX:+" + spec.Flag, []string{spec.Name}, wholeMeaning(spec.Name)})
			given.remove(spec.Flag)
		}
	}
	for _, name := range []string{parallelOld, parNew} {
		if half := halves()[name]; given.is(name, true) {
			half.given = "-XX:+" + name
			choices = append(choices, half)
		}
	}
	switch {
	case len(choices) > 0:
		first := choices[0]
		c.Collector = first.collectors[0]
		for _, other := range choices[1:] {
			if !slices.Contains(other.collectors, c.Collector) {
				return fmt.Errorf("%s does not go with %s: %s, and %s", other.given, first.given, other.meaning, first.meaning)
			}
		}
	case given.is(parallelOld, false):
		c.Collector = parallel.Spec.Name // The default of JDK 8.
	}
	return c.applySwitchedOff(known, given)
}

// applySwitchedOff takes out of given the switches that turn off a collector which is not in use anyway.
func (c *Config) applySwitchedOff(known catalogue.Catalogue, given switches) error {
	for _, spec := range known.Collectors {
		if !given.is(spec.Flag, false) {
			continue
		}
		if spec.Name == cmp.Or(c.Collector, defaultCollector) {
			return fmt.Errorf("-XX:-%s turns off %s, the collector in use: leave it out or choose another", spec.Flag, spec.Name)
		}
		given.remove(spec.Flag)
	}
	for name, half := range halves() {
		if c.Collector != "" && given.is(name, false) && !slices.Contains(half.collectors, c.Collector) {
			given.remove(name)
		}
	}
	return nil
}
