package run

import (
	"fmt"
	"maps"
	"strings"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// ApplyJVMFlags amends c with flags in HotSpot's form, such as -Xmx1g, -XX:+UseG1GC
// and -XX:MaxGCPauseMillis=10. As there, the last value of an option counts.
func (c *Config) ApplyJVMFlags(known catalogue.Catalogue, flags []string) error {
	given := map[string]string{} // By name in lower case.
	spelt := map[string]string{}
	set := func(name, value string) { given[strings.ToLower(name)], spelt[strings.ToLower(name)] = value, name }
	for _, flag := range flags {
		prefix, rest := flag[:min(4, len(flag))], flag[min(4, len(flag)):]
		name, value, assigned := strings.Cut(rest, "=")
		switch {
		case prefix == "-Xmx":
			set("MaxHeapSize", rest)
		case prefix == "-Xms":
			set("InitialHeapSize", rest)
		case prefix == "-Xmn":
			set(predict.NewSize.Name, rest)
			set(predict.MaxNewSize.Name, rest)
		case flag == "-Xnoclassgc":
			set(mutator.ClassUnloading.Name, "false")
		case flag == "-verbose:class":
			set(mutator.TraceClassLoading.Name, "true")
			set(mutator.TraceClassUnloading.Name, "true")
		case prefix != "-XX:":
			return fmt.Errorf("no flag %q: use -Xmx, -Xms, -Xmn, -Xnoclassgc, -verbose:class, -XX:Name=value, -XX:+Name or -XX:-Name", flag)
		case !assigned && (strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-")):
			set(rest[1:], fmt.Sprint(rest[0] == '+'))
		case !assigned || strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-"):
			return fmt.Errorf("%q is not a setting: write -XX:Name=value, -XX:+Name or -XX:-Name", flag)
		default:
			set(name, value)
		}
	}
	if err := c.applyHeap(given); err != nil {
		return err
	}
	if err := c.applyCollector(known, given); err != nil {
		return err
	}
	c.Options = maps.Clone(c.Options)
	if c.Options == nil {
		c.Options = map[string]string{}
	}
	for key, value := range given {
		maps.DeleteFunc(c.Options, func(name, _ string) bool { return strings.EqualFold(name, key) })
		c.Options[spelt[key]] = value
	}
	return nil
}

// applyHeap takes the heap's size out of given. The heap does not grow, so all sizes must agree.
func (c *Config) applyHeap(given map[string]string) error {
	for _, key := range []string{"maxheapsize", "initialheapsize"} {
		text, ok := given[key]
		if delete(given, key); !ok {
			continue
		}
		size, err := option.ParseSize(text)
		if err == nil {
			err = region.CheckHeap(size)
		}
		if err != nil {
			return err
		}
		if c.Heap != 0 && c.Heap != size {
			return fmt.Errorf("the heap is given as both %v and %v: it has one fixed size, so give one", c.Heap, size)
		}
		c.Heap = size
	}
	return nil
}
