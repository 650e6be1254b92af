package main

import (
	"fmt"
	"math"
)

var workloads = []string{"trees", "topdown", "cache", "splay", "graph", "queue", "fragment"}

var hotSpotCollectors = []string{"serial", "parallel", "cms", "g1", "zgc", "shenandoah"}

var collectorOption = map[string]string{
	"serial":     "-XX:+UseSerialGC",
	"parallel":   "-XX:+UseParallelGC",
	"cms":        "-XX:+UseConcMarkSweepGC",
	"g1":         "-XX:+UseG1GC",
	"zgc":        "-XX:+UseZGC",
	"shenandoah": "-XX:+UseShenandoahGC",
}

// heapProportions is how much larger a JVM's heap must be to hold what gcrig's
// does, by scale and workload. CMS has 12-byte headers, and ZGC 8-byte references.
var heapProportions = map[string]map[string]struct{ cms, zgc float64 }{
	"small": {
		"trees": {24. / 16, 24. / 16}, "topdown": {22. / 16, 22. / 16}, "cache": {1, 1}, "splay": {24. / 16, 24. / 16},
		"graph": {1, 20. / 16}, "queue": {1, 1}, "fragment": {1, 1},
	},
	"standard": {
		"trees": {288. / 192, 288. / 192}, "topdown": {256. / 192, 256. / 192}, "cache": {1, 196. / 192}, "splay": {276. / 192, 282. / 192},
		"graph": {1, 248. / 192}, "queue": {1, 1}, "fragment": {194. / 192, 1},
	},
}

// sameLayout reports whether a HotSpot collector's objects have the sizes of gcrig's.
func sameLayout(collector string) bool { return collector != "cms" && collector != "zgc" }

// parameters are what both sides are given.
type parameters struct {
	mutators        int
	size, ops, heap int64
	seed            uint64
}

// scaleHeap rounds to HotSpot's unit of 2 MiB, so that it rounds no further.
func scaleHeap(heap int64, factor float64) int64 {
	const unit = 2 << 20
	return int64(math.Round(float64(heap)*factor/unit)) * unit
}

// adjust returns a case's parameters at the settings' mutators and size.
func (s *settings) adjust(workload string, p parameters) parameters {
	factor := s.sizeFactor
	if workload == "trees" || workload == "topdown" { // The size is a depth, and sets the work too.
		levels := math.Round(math.Log2(factor))
		p.size, factor = p.size+int64(levels), math.Exp2(levels)
	} else {
		p.size, p.ops = int64(math.Round(float64(p.size)*factor)), int64(math.Round(float64(p.ops)*factor))
	}
	if s.mutators > 0 {
		if workload != "graph" { // Only its mutators share their live set.
			factor *= float64(s.mutators) / float64(p.mutators)
		}
		p.mutators = s.mutators
	}
	p.heap = scaleHeap(p.heap, factor)
	return p
}

// jvmOptions returns the options that put a JVM on equal terms with gcrig.
func (s *settings) jvmOptions(collector, workload string, heap int64) []string {
	switch proportion := heapProportions[s.scale][workload]; collector {
	case "cms":
		heap = scaleHeap(heap, proportion.cms)
	case "zgc":
		heap = scaleHeap(heap, proportion.zgc)
	}
	options := []string{
		collectorOption[collector], fmt.Sprint("-Xms", heap), fmt.Sprint("-Xmx", heap),
		"-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch",
	}
	if collector != "cms" {
		options = append(options, "-XX:+UseCompactObjectHeaders")
	}
	if s.gcThreads > 0 {
		options = append(options, fmt.Sprint("-XX:ParallelGCThreads=", s.gcThreads))
	}
	return append(options, s.options...)
}
