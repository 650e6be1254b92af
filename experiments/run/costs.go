package run

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/sched"
)

// The limits of a cost table. No operation is free, or a spinning thread would stop the clock.
const (
	leastCost, mostCost sched.Picoseconds = 1, 1e9
	mostCostText                          = 64 << 10
)

// FormatCosts returns a cost table as ReadCosts reads it.
func FormatCosts(costs sched.Costs) string {
	var text strings.Builder
	text.WriteString("# Picoseconds of simulated time for one operation of each kind.\n")
	for op, cost := range costs {
		fmt.Fprintf(&text, "%-11s = %d\n", sched.Op(op), cost)
	}
	return text.String()
}

// ReadCosts reads a cost table from a TOML file. Costs that it leaves out are
// the built-in ones. It returns nil if path is empty.
func ReadCosts(path string) (*sched.Costs, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Only read.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), mostCostText+1))
	if err != nil {
		return nil, err
	}
	costs, err := parseCosts(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return costs, nil
}

func parseCosts(text []byte) (*sched.Costs, error) {
	if len(text) > mostCostText {
		return nil, errors.New("not a cost table: it is larger than 64 KiB")
	}
	var given map[string]sched.Picoseconds
	if err := toml.Unmarshal(text, &given); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			return nil, fmt.Errorf("line %d is not a name and a whole number of picoseconds, like load = 1000", line)
		}
		return nil, err
	}
	if len(given) == 0 {
		return nil, errors.New("not a cost table: it has no costs")
	}
	var names []string
	for op := range sched.Ops {
		names = append(names, op.String())
	}
	costs := sched.DefaultCosts()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		op := slices.Index(names, strings.ToLower(name))
		if op < 0 {
			return nil, fmt.Errorf("no cost %q: the nearest is %s", name, option.Nearest(name, names))
		}
		if costs[op] = given[name]; costs[op] < leastCost || costs[op] > mostCost {
			return nil, fmt.Errorf("%s cannot be %d: use %d to %d picoseconds", name, costs[op], leastCost, mostCost)
		}
	}
	return &costs, nil
}
