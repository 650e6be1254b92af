package heapdump_test

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/heapdump"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

func once(t *testing.T, known catalogue.Catalogue, config run.Config) results.Run {
	t.Helper()
	config.Workload = "heapdump"
	outcome, err := run.Once(t.Context(), known, config)
	if err != nil || outcome.Err != nil {
		t.Fatal(config.Collector, err, outcome.Err)
	}
	return outcome.Results.Runs[0]
}

// checkSurvival runs the dump under every collector and the verifier. The graph
// must end as it began, and the checksums must agree.
func checkSurvival(t *testing.T, path string, heap region.Bytes, ops int64) {
	checked := catalogue.Builtin()
	checked.Workloads = []workload.Spec{heapdump.Checked(t, path)}
	for _, spec := range checked.Collectors {
		config := configFor(spec.Name, heap, ops)
		config.Verify = run.VerifyPauses
		if row := once(t, checked, config); row.Pauses.Or(0) == 0 && spec.Name != "nogc" {
			t.Errorf("%s never collected", spec.Name)
		}
	}
}

func configFor(collector string, heap region.Bytes, ops int64) run.Config {
	if collector == "nogc" {
		heap += region.Bytes(ops) * 8 * region.KiB
	}
	return run.Config{Collector: collector, Heap: heap, Mutators: 3, Size: new(5000), Ops: &ops}
}

func TestEveryCollectorGivesOneChecksum(t *testing.T) {
	builtin, path := catalogue.Builtin(), heapdump.RandomDump(t, 10_000)
	checksums := map[results.Opt[results.Checksum]]bool{}
	for _, spec := range builtin.Collectors {
		config := configFor(spec.Name, 16*region.MiB, 8000)
		config.Input = path
		checksums[once(t, builtin, config).Checksum] = true
	}
	if len(checksums) != 1 {
		t.Errorf("checksums differ: %v", checksums)
	}
}

func TestGraphSurvivesEveryCollector(t *testing.T) {
	checkSurvival(t, heapdump.RandomDump(t, 10_000), 16*region.MiB, 8000)
}

func TestNoStaleReference(t *testing.T) {
	row := once(t, catalogue.Builtin(), run.Config{Input: heapdump.RandomDump(t, 200), Verify: run.VerifyMoving})
	if row.Parameters["input.depth"] == "" {
		t.Errorf("the profile is not among %v", row.Parameters)
	}
}

func TestInputGoesWithHeapdump(t *testing.T) {
	for want, config := range map[string]run.Config{
		"needs --input":           {Workload: "heapdump"},
		"would do nothing":        {Workload: "cache", Input: "app.hprof"},
		"not a HotSpot heap dump": {Workload: "heapdump", Input: "heapdump.go"},
	} {
		if _, err := config.Resolve(catalogue.Builtin()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
