// Package study decides which runs may be pooled and compared, and computes
// their statistics.
//
// Runs are pooled only within a Config: they differ in nothing but seed and
// repeat. Configs are compared only within a Study: they did the same work
// under the same conditions.
package study

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// Study holds the configurations that did the same work under the same conditions.
type Study struct {
	ID         int
	Name       string // Tells it from the other studies.
	Work       string
	Conditions string
	Clock      results.Clock
	// Logs is true of the study that sets JVM logs side by side. Their work
	// is unknown, so they are not ranked.
	Logs    bool
	Configs []*Config // By heap size, then in the order of their first runs.
	Heaps   []Heap
}

// Heap holds a study's configurations at one heap size, which are ranked
// against each other. A study of logs has one, of unknown size.
type Heap struct {
	Bytes   results.Opt[int64]
	Configs []*Config
}

// Config is a collector with all its settings, and the runs that repeat it.
type Config struct {
	ID    int
	Study *Study
	// Label names the collector and what sets it apart from the study's
	// others. Configs that differ only in heap size share it, and Variant.
	Label   string
	Variant int // Numbers the labels of one collector from 0.
	Runs    []*Run
	Counted []*Run // Those in the means: they succeeded, and are no duplicates.

	Results     map[Metric]Result
	Overheads   map[Metric]stats.Estimate // For Wall and CPU.
	Percentiles map[Distribution][]Percentile
	Utilisation []Utilisation
	Goals       []GoalResult
}

// First returns a run that stands for c's settings.
func (c *Config) First() *Run { return c.Runs[max(0, slices.IndexFunc(c.Runs, (*Run).OK))] }

// First returns a run that stands for s's work and conditions.
func (s *Study) First() *Run {
	return s.Configs[max(0, slices.IndexFunc(s.Configs, func(c *Config) bool { return c.First().OK() }))].First()
}

// Failed returns the runs that did not succeed.
func (c *Config) Failed() []*Run {
	return slices.DeleteFunc(slices.Clone(c.Runs), (*Run).OK)
}

// Sound reports whether every run succeeded. Otherwise the means are of the
// survivors, and would flatter c in a ranking or a figure.
func (c *Config) Sound() bool {
	return !slices.ContainsFunc(c.Runs, func(r *Run) bool { return !r.OK() })
}

// Analyse sorts runs into studies and computes their statistics. If goal is not
// zero, every run is held to it, rather than to the goal in its own options.
func Analyse(runs []*Run, goal stats.Goal) []*Study {
	var studies []*Study
	configs := 0
	assignKeys(runs)
	for _, members := range groupBy(runs, func(r *Run) string { return r.studyKey }) {
		s := newStudy(len(studies)+1, members)
		for _, c := range s.Configs {
			configs++
			c.ID = configs
			c.summarise()
			c.distribute()
			c.checkGoals(goal)
		}
		s.compare()
		studies = append(studies, s)
	}
	nameStudies(studies)
	return studies
}

func newStudy(id int, runs []*Run) *Study {
	s := &Study{ID: id, Clock: runs[0].Clock, Logs: runs[0].isLoneLog()}
	for _, repeats := range groupBy(runs, func(r *Run) string { return r.configKey }) {
		c := &Config{Study: s, Runs: repeats}
		c.count()
		s.Configs = append(s.Configs, c)
	}
	s.labelConfigs()
	heap := func(c *Config) results.Opt[int64] {
		if s.Logs {
			return results.Opt[int64]{}
		}
		return c.First().HeapBytes
	}
	slices.SortStableFunc(s.Configs, func(a, b *Config) int { return cmp.Compare(heap(a).Or(0), heap(b).Or(0)) })
	for _, configs := range groupBy(s.Configs, heap) {
		s.Heaps = append(s.Heaps, Heap{heap(configs[0]), configs})
	}
	return s
}

// count leaves out duplicates, which would narrow an interval with no new
// evidence: a simulated run repeats exactly, and a folder may be a copy of another.
func (c *Config) count() {
	type measurement struct {
		seed      results.Opt[uint64]
		repeat    results.Opt[int]
		wall, cpu results.Opt[time.Duration]
	}
	firsts := map[measurement]*Run{}
	for _, r := range c.Runs {
		r.Config = c
		if !r.OK() {
			continue
		}
		m := measurement{r.Seed, r.Repeat, r.Wall, r.CPU}
		if r.Clock == results.ClockSim {
			m.repeat = results.Opt[int]{}
		}
		first := firsts[m]
		r.Duplicate = first != nil && (r.Clock == results.ClockSim || first.FolderIndex != r.FolderIndex)
		if !r.Duplicate {
			firsts[m], c.Counted = r, append(c.Counted, r)
		}
	}
}

// Disagreement describes two successful runs that got different answers from
// the same seed, or is empty.
func (s *Study) Disagreement() string {
	bySeed := map[results.Opt[uint64]]*Run{}
	for _, c := range s.Configs {
		for _, r := range c.Counted {
			if !r.Checksum.IsKnown() {
				continue
			}
			if other := bySeed[r.Seed]; other != nil && other.Checksum != r.Checksum {
				return fmt.Sprintf("%s (%s) has checksum %s, but %s (%s) did the same work and has %s",
					r.Name(), r.Collector, r.Checksum, other.Name(), other.Collector, other.Checksum)
			}
			bySeed[r.Seed] = r
		}
	}
	return ""
}

// groupBy keeps the order in which keys first appear.
func groupBy[Item any, Key comparable](items []Item, keyOf func(Item) Key) [][]Item {
	var groups [][]Item
	index := map[Key]int{}
	for _, item := range items {
		k := keyOf(item)
		i, ok := index[k]
		if !ok {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
