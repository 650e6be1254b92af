package run_test

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
)

// The pairs that start, and those that conflict, are the ones seen on JDK 8.
func TestPairings(t *testing.T) {
	for _, c := range []struct{ given, switches, collector, option, refusal string }{
		{switches: "+UseSerialGC -UseParNewGC", collector: "serial", option: "UseParNewGC=false"},
		{switches: "+UseParNewGC", collector: "serial", option: "UseParNewGC=true"},
		{switches: "+UseParNewGC -UseConcMarkSweepGC ParallelGCThreads=3", collector: "serial", option: "ParallelGCThreads=3"},
		{given: "Serial", switches: "+UseParNewGC", collector: "serial", option: "UseParNewGC=true"},
		{switches: "+UseSerialGC ParallelGCThreads=1", collector: "serial", option: "UseParNewGC=false"},
		{switches: "+UseConcMarkSweepGC", collector: "cms", option: "UseParNewGC=true"},
		{switches: "+UseParNewGC +UseConcMarkSweepGC", collector: "cms", option: "UseParNewGC=true"},
		{switches: "+UseConcMarkSweepGC -UseParNewGC", collector: "cms", option: "UseParNewGC=false"},
		{switches: "+UseParallelGC -UseParNewGC", collector: "parallel", option: "UseParallelOldGC=true"},
		{switches: "+UseParallelOldGC", collector: "parallel", option: "MarkSweepDeadRatio=1"},
		{switches: "+UseParallelGC -UseParallelOldGC", collector: "parallel", option: "MarkSweepDeadRatio=5"},
		{switches: "-UseParallelOldGC", collector: "parallel", option: "UseParallelOldGC=false"},
		{switches: "+UseSerialGC +UseG1GC -UseG1GC -UseParallelOldGC", collector: "serial", option: "UseParNewGC=false"},
		{switches: "+UseSerialGC +UseParNewGC", refusal: "two young collectors"},
		{switches: "+UseParallelGC +UseConcMarkSweepGC", refusal: "CMS works only under ParNew or DefNew"},
		{switches: "+UseSerialGC +UseConcMarkSweepGC", refusal: "Serial is DefNew over Serial Old"},
		{switches: "+UseParNewGC +UseParallelOldGC", refusal: "Parallel Old works only under Parallel Scavenge"},
		{given: "g1", switches: "+UseParNewGC", refusal: "g1 collects the whole heap itself"},
		{switches: "+UseParallelOldGC -UseParallelGC", refusal: "turns off parallel"},
		{switches: "-UseG1GC", refusal: "turns off g1"},
		{switches: "+UseSerialGC ParallelGCThreads=2", refusal: "ParallelGCThreads would do nothing"},
		{switches: "+UseParallelGC PretenureSizeThreshold=3m", refusal: "PretenureSizeThreshold would do nothing"},
	} {
		config, known := run.Config{Collector: c.given, Scale: "tiny", Workload: "trees", SimCores: 2}, catalogue.Builtin()
		var outcome run.Outcome
		err := config.ApplyJVMFlags(known, strings.Fields(strings.ReplaceAll(" "+c.switches, " ", " -XX:")))
		if err == nil {
			outcome, err = run.Once(t.Context(), known, config)
		}
		if err != nil || c.refusal != "" {
			if err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got error %v, want %q", c.switches, err, c.refusal)
			}
			continue
		}
		row := outcome.Results.Runs[0]
		if name, value, _ := strings.Cut(c.option, "="); outcome.Err != nil || row.Collector != c.collector || row.Options[name] != value {
			t.Errorf("%s: got %s with %s=%s (%v), want %s with %s", c.switches, row.Collector, name, row.Options[name], outcome.Err, c.collector, c.option)
		}
	}
}
