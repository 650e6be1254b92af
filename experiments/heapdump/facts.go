package heapdump

import (
	"fmt"
	"strings"

	"github.com/gcrig/gcrig/experiments/hprof"
	"github.com/gcrig/gcrig/mutator/workload"
)

// facts gives a heap's profile. It is all that the results say of a dump.
func facts(p hprof.Profile) []workload.Fact {
	var speedups []string
	for _, t := range p.Tracing {
		speedups = append(speedups, fmt.Sprintf("%d:%.1f", t.Workers, t.Speedup))
	}
	return []workload.Fact{
		{Name: "live_objects", Value: fmt.Sprint(p.Objects)},
		{Name: "live_bytes", Value: fmt.Sprint(p.Bytes)},
		{Name: "references", Value: fmt.Sprint(p.References)},
		{Name: "roots", Value: fmt.Sprint(p.Roots)},
		{Name: "unreachable_objects", Value: fmt.Sprint(p.Unreachable)},
		{Name: "depth", Value: fmt.Sprint(p.Depth)},
		{Name: "objects_by_bytes", Value: histogram(p.Sizes)},
		{Name: "objects_by_fan_out", Value: histogram(p.FanOut)},
		{Name: "trace_speedup_by_workers", Value: strings.Join(speedups, " ")},
	}
}

func histogram(buckets []hprof.Bucket) string {
	var parts []string
	for _, b := range buckets {
		parts = append(parts, fmt.Sprintf("%d:%d", b.UpTo, b.Objects))
	}
	return strings.Join(parts, " ")
}
