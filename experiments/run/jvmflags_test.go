package run_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

func resolve(flags string) (run.Plan, error) {
	var config run.Config
	if err := config.ApplyJVMFlags(catalogue.Builtin(), strings.Fields(flags)); err != nil {
		return run.Plan{}, err
	}
	return config.Resolve(catalogue.Builtin())
}

func TestHotSpotsFlagsMeanWhatTheyDoThere(t *testing.T) {
	plan, err := resolve("-Xmx2g -Xmx1g -Xms1024M -Xmn256m -XX:+UseSerialGC -XX:survivorratio=4 -XX:SurvivorRatio=6 -XX:-UseTLAB")
	want := map[string]string{"NewSize": "256m", "MaxNewSize": "256m", "SurvivorRatio": "6", "UseTLAB": "false"}
	if err != nil || plan.Heap != region.GiB || plan.Collector.Name != "serial" || !maps.Equal(plan.Options, want) {
		t.Errorf("%v heap, %s, %v: %v", plan.Heap, plan.Collector.Name, plan.Options, err)
	}
}

func TestAnOptionThatAnotherSwitchesOffIsRefused(t *testing.T) {
	for _, flags := range []string{
		"-XX:-UseTLAB -XX:TLABSize=4k",
		"-XX:-ResizeTLAB -XX:TLABAllocationWeight=10",
		"-XX:-UseGCOverheadLimit -XX:GCHeapFreeLimit=5",
		"-XX:-G1UseAdaptiveIHOP -XX:G1AdaptiveIHOPNumInitialSamples=2",
		"-Xmn4m -XX:G1NewSizePercent=10",
		"-XX:+UseSerialGC -Xmn4m -XX:NewRatio=3",
		"-XX:+UseConcMarkSweepGC -XX:-CMSPrecleaningEnabled -XX:CMSPrecleanIter=2",
		"-XX:+UseConcMarkSweepGC -XX:CMSInitiatingOccupancyFraction=70 -XX:CMSTriggerRatio=50",
		"-XX:+UseConcMarkSweepGC -XX:+UseCMSInitiatingOccupancyOnly -XX:CMSExpAvgFactor=20",
	} {
		plan, err := resolve(flags)
		if err == nil {
			err = plan.Check()
		}
		name, _, _ := strings.Cut(flags[strings.LastIndex(flags, ":")+1:], "=")
		if err == nil || !strings.HasPrefix(err.Error(), name+" would do nothing") {
			t.Errorf("%s: %v", flags, err)
		}
	}
}

func TestAFaultOutsideItsModeIsRefused(t *testing.T) {
	for _, c := range []struct{ collector, fault, idle, active string }{
		{"zgc", "no-satb-barrier", "-XX:-ZGenerational", ""},
		{"zgc", "no-remembered-slot", "-XX:-ZGenerational", "-XX:+ZGenerational"},
		{"immix", "no-object-log", "", "-XX:+ImmixSticky"},
		{"marksweep", "roots-scanned-once", "-XX:MarkingBarrier=yuasa", "-XX:MarkingBarrier=Steele"},
		{"refcount", "no-zero-count-table", "", "-XX:RCCounting=immediate"},
		{"serial", "forget-remembered", "", "-XX:RememberedSet=objects"},
	} {
		check := func(flags string) error {
			config := run.Config{Collector: c.collector, Fault: c.fault}
			if err := config.ApplyJVMFlags(catalogue.Builtin(), strings.Fields(flags)); err != nil {
				return err
			}
			plan, err := config.Resolve(catalogue.Builtin())
			if err != nil {
				return err
			}
			return plan.Check()
		}
		if err := check(c.idle); err == nil || !strings.Contains(err.Error(), c.fault+" would do nothing") {
			t.Errorf("%s with %q: %v", c.fault, c.idle, err)
		}
		if err := check(c.active); err != nil {
			t.Errorf("%s with %q: %v", c.fault, c.active, err)
		}
	}
}

// Any flags are refused in one line, or give a collector that can be made.
func FuzzJVMFlags(f *testing.F) {
	for _, flags := range []string{
		"-Xmx16k -XX:G1HeapRegionSize=4k", "-Xmx31g -Xmn30g -XX:+UseSerialGC", "-Xmx1m -Xmn1m -XX:+UseConcMarkSweepGC", "-XX:ParallelGCThreads=256",
		"-XX:", "-XX:+", "-XX:=", "-X", "-Xmx", "-XX:+MaxGCPauseMillis", "-XX:MaxGCPauseMillis=10 -XX:GCPauseIntervalMillis=10", "-Xmx1g -Xms1m",
	} {
		f.Add(flags)
	}
	f.Fuzz(func(t *testing.T, flags string) {
		plan, err := resolve(flags)
		if err == nil {
			err = plan.Check()
		}
		if err != nil && (err.Error() == "" || strings.Contains(err.Error(), "\n")) {
			t.Errorf("%q: %q", flags, err)
		}
	})
}
