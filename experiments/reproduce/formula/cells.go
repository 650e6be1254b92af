package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
	"github.com/gcrig/gcrig/mutator/option"
)

// Cell is one combination of a plan's settings.
type Cell struct {
	First plan.Run // Its first repetition.
	IDs   []int    // Of each repetition.

	// settings has every option that the collector and the workload accept, given or not.
	settings Selection
}

// Cells groups planned runs by their settings.
func Cells(known catalogue.Catalogue, runs []plan.Run) (cells []*Cell) {
	for _, r := range runs {
		if r.Cell == len(cells) {
			cells = append(cells, &Cell{First: r, settings: settingsOf(known, r)})
		}
		cells[r.Cell].IDs = append(cells[r.Cell].IDs, r.ID)
	}
	return cells
}

func settingsOf(known catalogue.Catalogue, r plan.Run) Selection {
	c := r.Config
	s := Selection{
		"block": r.Varied[plan.BlockColumn], "collector": c.Collector, "workload": c.Workload, "input": r.Varied["input"],
		"heap": plan.Heap{Bytes: c.Heap, Factor: r.Factor}.String(), "fault": cmp.Or(c.Fault, "none"),
		"mutators": strconv.Itoa(c.Mutators), "size": fmt.Sprint(*c.Size), "ops": fmt.Sprint(*c.Ops), "clock": "real",
	}
	if c.SimCores > 0 {
		s["clock"] = fmt.Sprint("sim:", c.SimCores)
	}
	if c.GCThreads > 0 {
		s["gc_threads"] = strconv.Itoa(c.GCThreads)
	}
	collector, _ := known.Collector(c.Collector) // The plan has checked both names.
	workload, _ := known.Workload(c.Workload)
	for _, info := range slices.Concat(collector.Accepted(), workload.Options) {
		s[info.Name] = cmp.Or(c.Options[info.Name], info.Default)
	}
	return s
}

// Selection picks cells by the values of their settings. A cell that
// cannot have a setting, as Serial cannot have one of G1's, matches any value of it.
type Selection map[string]string

func (s Selection) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		words = append(words, name+"="+s[name])
	}
	return strings.Join(words, " ")
}

// With returns s with one setting added or replaced.
func (s Selection) With(name, value string) Selection {
	changed := Selection{}
	maps.Copy(changed, s)
	changed[name] = value
	return changed
}

func (s Selection) matches(c *Cell, except string) bool {
	for name, wanted := range s {
		if value, has := c.settings[name]; has && value != wanted && name != except {
			return false
		}
	}
	return true
}

// Select returns s changed by words such as "collector=g1 heap=2x".
func (c *Compiler) Select(s Selection, words string) (Selection, error) {
	for _, word := range strings.Fields(words) {
		name, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, fmt.Errorf("%q selects nothing: write it like collector=g1", word)
		}
		values, err := c.Values(nil, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(values, value) {
			return nil, fmt.Errorf("no run has %s: the plan has %s", word, strings.Join(values, ", "))
		}
		s = s.With(name, value)
	}
	return s, nil
}

// Values lists, in the plan's order, the values of a setting among the cells that the rest of s picks.
func (c *Compiler) Values(s Selection, name string) (values []string, _ error) {
	for _, cell := range c.Cells {
		if value, has := cell.settings[name]; has && s.matches(cell, name) && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	if len(values) > 0 {
		return values, nil
	}
	names := Selection{}
	for _, cell := range c.Cells {
		maps.Copy(names, cell.settings)
	}
	if _, known := names[name]; known {
		return nil, fmt.Errorf("no run with %v has the setting %s", s, name)
	}
	return nil, fmt.Errorf("no run has the setting %q: the nearest is %s", name, option.Nearest(name, slices.Sorted(maps.Keys(names))))
}

// only returns the one cell that s picks.
func (c *Compiler) only(s Selection) (found *Cell, _ error) {
	for _, cell := range c.Cells {
		switch {
		case !s.matches(cell, ""):
		case found != nil:
			return nil, fmt.Errorf("[%v] leaves both {%v} and {%v}: select one", s, found.First, cell.First)
		default:
			found = cell
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no run has %v", s)
	}
	return found, nil
}
