package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

type setter func(values []string) error

// keys returns how each key sets b.
func (b *Block) keys(known catalogue.Catalogue, named bool) map[string]setter {
	collector := func(name string) (string, error) {
		spec, err := known.Collector(name)
		return spec.Name, err
	}
	keys := map[string]setter{
		"collectors": list(&b.Collectors, collector),
		"workloads": list(&b.Workloads, func(name string) (string, error) {
			spec, err := known.Workload(name)
			return spec.Name, err
		}),
		"input":      list(&b.Inputs, func(path string) (string, error) { return path, nil }),
		"scale":      list(&b.Scales, parseScale),
		"heaps":      list(&b.Heaps, parseHeap),
		"mutators":   list(&b.Mutators, whole(1, run.MaxMutators)),
		"gc_threads": list(&b.GCThreads, whole(1, sched.MaxCores)),
		"size":       list(&b.Sizes, whole(0, math.MaxInt32)),
		"ops":        list(&b.Ops, whole[int64](0, math.MaxInt64)),
		"seeds":      list(&b.Seeds, whole[uint64](0, math.MaxInt64)),
		"clock":      list(&b.SimCores, parseClock),
		"costs":      one(&b.Costs, func(path string) (string, error) { return path, nil }),
		"verify":     list(&b.Verify, parseBool),
		"faults":     list(&b.Faults, func(name string) (string, error) { return parseFault(known, name) }),
		"repeat":     one(&b.Repeat, whole(1, MaxRuns)),
		"timeout":    one(&b.Timeout, parseTimeout),
		"min_heap_collector": one(&b.MinHeapCollector, func(name string) (string, error) {
			if strings.EqualFold(name, Own) {
				return Own, nil
			}
			return collector(name)
		}),
	}
	if named {
		keys["name"] = one(&b.Name, func(name string) (string, error) {
			if name == "" {
				return "", errors.New("it cannot be empty")
			}
			return name, nil
		})
	}
	return keys
}

func list[T comparable](into *[]T, parse func(string) (T, error)) setter {
	return func(texts []string) error {
		*into = nil
		for _, text := range texts {
			value, err := parse(text)
			if err != nil {
				return err
			}
			if slices.Contains(*into, value) {
				return fmt.Errorf("%q is listed twice", text)
			}
			*into = append(*into, value)
		}
		return nil
	}
}

func one[T comparable](into *T, parse func(string) (T, error)) setter {
	return func(texts []string) (err error) {
		if len(texts) > 1 {
			return errors.New("it takes one value, not a list")
		}
		*into, err = parse(texts[0])
		return err
	}
}

func whole[T int | int64 | uint64](least, most T) func(string) (T, error) {
	return func(text string) (T, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
		}
		return T(n), nil
	}
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", text)
	}
	return value, nil
}

func parseScale(text string) (string, error) {
	if scale := strings.ToLower(text); slices.Contains([]string{"tiny", "small", "standard"}, scale) {
		return scale, nil
	}
	return "", fmt.Errorf("%q is not tiny, small or standard", text)
}

func parseHeap(text string) (Heap, error) {
	if number, isFactor := strings.CutSuffix(strings.ReplaceAll(strings.ToLower(text), "×", "x"), "x"); isFactor {
		factor, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || math.IsNaN(factor) || factor < 0.1 || factor > 1000 {
			return Heap{}, fmt.Errorf("%q is not a multiple of the minimum heap: write one like 1.5x, from 0.1x to 1000x", text)
		}
		return Heap{Factor: factor}, nil
	}
	size, err := option.ParseSize(text)
	if err == nil {
		err = region.CheckHeap(size)
	}
	if err != nil {
		return Heap{}, fmt.Errorf("%w, or a multiple of the minimum like 1.5x", err)
	}
	return Heap{Bytes: size}, nil
}

func parseClock(text string) (int, error) {
	if strings.EqualFold(text, "real") {
		return 0, nil
	}
	number, simulated := strings.CutPrefix(strings.ToLower(text), "sim:")
	cores, err := whole(1, sched.MaxCores)(strings.TrimSpace(number))
	if !simulated || err != nil {
		return 0, fmt.Errorf(`%q is not "real", or "sim:N" for 1 to %d simulated cores`, text, sched.MaxCores)
	}
	return cores, nil
}

func parseFault(known catalogue.Catalogue, name string) (string, error) {
	names := []string{"none"}
	if strings.EqualFold(name, names[0]) {
		return "", nil
	}
	for _, entry := range known.Faults() {
		if names = append(names, entry.Item.Name); strings.EqualFold(entry.Item.Name, name) {
			return entry.Item.Name, nil
		}
	}
	return "", fmt.Errorf("no fault %q: the nearest is %s", name, option.Nearest(name, names))
}

func parseTimeout(text string) (time.Duration, error) {
	limit, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || limit <= 0 || limit > 10_000*time.Hour {
		return 0, fmt.Errorf(`%q is not a time limit: write one like "90s", "10m" or "2h"`, text)
	}
	return limit, nil
}
