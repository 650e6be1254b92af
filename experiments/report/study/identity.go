package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// trait is one thing that can set two runs apart. An unknown value is empty.
type trait struct{ name, value string }

func (t trait) String() string {
	if t.name == "" || t.value == "" {
		return t.value
	}
	return t.name + "=" + t.value
}

func key(traits []trait) string {
	var b []byte
	for _, t := range traits {
		b = strconv.AppendQuote(strconv.AppendQuote(b, t.name), t.value)
	}
	return string(b)
}

func describe(traits []trait) string {
	var words []string
	for _, t := range traits {
		if t.value != "" {
			words = append(words, t.String())
		}
	}
	return strings.Join(words, ", ")
}

func traitsOf(values map[string]string) []trait {
	var traits []trait
	for _, name := range slices.Sorted(maps.Keys(values)) {
		traits = append(traits, trait{name, values[name]})
	}
	return traits
}

func flag(set bool, word string) string {
	if set {
		return word
	}
	return ""
}

// work is what r was asked to do, but for its seed.
func work(r *Run) []trait {
	if r.isLoneLog() {
		return []trait{{"", "JVM logs"}}
	}
	return append([]trait{
		{"", r.Workload}, {"mutators", r.Mutators.String()}, {"size", r.Size.String()}, {"ops", r.Ops.String()},
	}, traitsOf(r.Parameters)...)
}

// conditions is all that makes r's times incomparable with another run's.
func conditions(r *Run) []trait {
	return []trait{
		{"clock", string(r.Clock)}, {"host", r.Host}, {"cores", flag(!r.isLoneLog(), r.Cores.String())},
		{"", flag(r.Verify, "verified")}, {"fault", r.Fault}, {"profile", r.Profile},
		{"", flag(r.SafepointExcluded, "pauses leave out the time to safepoint")},
	}
}

// settings is all else that r's repeats share, but for the heap size. What a
// reader would rather see in a label comes first.
func settings(r *Run) []trait {
	traits := []trait{{"collector", r.Collector}}
	if r.isLoneLog() {
		return append(traits, trait{"log", r.Workload}, trait{"run", strconv.Itoa(r.RunID)}, trait{"folder", r.Folder})
	}
	return slices.Concat(traits, traitsOf(r.Varied),
		[]trait{{"gc_threads", r.GCThreads.String()}, {"conc_gc_threads", r.ConcGCThreads.String()}},
		traitsOf(r.Options),
		[]trait{{"build", r.Build}, {"oversubscribed", r.Oversubscribed.String()}})
}

// followsHeap reports whether a setting's default may depend on the heap size,
// as NewSize does. Such a setting must not break a line across heap sizes.
func followsHeap(name string) bool { return strings.Contains(name, "Size") }

// labeller picks the few traits that tell items apart.
type labeller struct {
	traits [][]trait // For each item.
	labels [][]trait
}

func newLabeller[Item any](items []Item, traits func(Item) []trait) *labeller {
	l := &labeller{labels: make([][]trait, len(items))}
	for _, item := range items {
		l.traits = append(l.traits, traits(item))
	}
	return l
}

// refine adds to the labels each eligible trait that parts items which so far
// share their label and their context.
func (l *labeller) refine(eligible func(name string) bool, context func(item int) string) {
	tried := map[string]bool{}
	for _, candidate := range slices.Concat(l.traits...) {
		if tried[candidate.name] || !eligible(candidate.name) {
			continue
		}
		tried[candidate.name] = true
		values, alike, parts := make([]trait, len(l.traits)), map[string]trait{}, false
		for i, traits := range l.traits {
			values[i] = trait{candidate.name, describe(named(traits, candidate.name))}
			class := context(i) + key(l.labels[i])
			other, seen := alike[class]
			alike[class], parts = values[i], parts || seen && other != values[i]
		}
		if parts {
			for i := range l.labels {
				l.labels[i] = append(l.labels[i], values[i])
			}
		}
	}
}

// named returns the distinct values of the traits with a name.
func named(traits []trait, name string) []trait {
	var values []trait
	for _, t := range traits {
		if t.name == name {
			values = append(values, trait{value: t.value})
		}
	}
	return slices.Compact(values)
}

func (s *Study) labelConfigs() {
	for _, configs := range groupBy(s.Configs, func(c *Config) string { return c.First().Collector }) {
		l := newLabeller(configs, func(c *Config) []trait { return settings(c.First()) })
		varied := configs[0].First().Varied
		l.refine(func(name string) bool { return varied[name] != "" || !followsHeap(name) }, func(int) string { return "" })
		l.refine(followsHeap, func(i int) string { return configs[i].First().HeapBytes.String() })
		variants := map[string]int{}
		for i, c := range configs {
			c.Label = strings.TrimSpace(cmp.Or(c.First().Collector, "unknown") + " " + describe(l.labels[i]))
			if s.Logs {
				c.Label = fmt.Sprintf("%s %s", cmp.Or(c.First().Collector, "unknown"), describe(append(
					[]trait{{"", c.First().Workload}}, slices.DeleteFunc(l.labels[i], func(t trait) bool { return t.name == "log" })...)))
			}
			if _, seen := variants[c.Label]; !seen {
				variants[c.Label] = len(variants)
			}
			c.Variant = variants[c.Label]
		}
	}
}

func nameStudies(studies []*Study) {
	for _, alike := range groupBy(studies, func(s *Study) string { return work(s.First())[0].value }) {
		l := newLabeller(alike, func(s *Study) []trait { return append(conditions(s.First()), work(s.First())[1:]...) })
		l.refine(func(string) bool { return true }, func(int) string { return "" })
		for i, s := range alike {
			traits := work(s.First())
			s.Name = describe(append([]trait{{"", cmp.Or(traits[0].value, "unknown")}}, l.labels[i]...))
			s.Work, s.Conditions = describe(traits[1:]), describe(conditions(s.First()))
		}
	}
}

// Caveats adds to its study's that c's threads outnumbered the cores.
func (c *Config) Caveats() string {
	return describe([]trait{{"", c.Study.Caveats()}, {"", flag(c.First().Oversubscribed.Or(false), "oversubscribed")}})
}

// Caveats names what makes s's times other than a plain measurement, or is empty.
func (s *Study) Caveats() string {
	r := s.First()
	return describe([]trait{{"", flag(r.Verify, "verified")}, {"fault", r.Fault}, {"profile", r.Profile}})
}
