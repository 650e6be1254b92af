package run_test

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector/immix"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

func onImmix(t *testing.T, config run.Config, flags string) (*results.Set, error) {
	t.Helper()
	config.Collector = "immix"
	if err := config.ApplyJVMFlags(catalogue.Builtin(), strings.Fields(flags)); err != nil {
		return nil, err
	}
	outcome, err := run.Once(t.Context(), catalogue.Builtin(), config)
	if err != nil {
		return nil, err
	}
	return outcome.Results, outcome.Err
}

func TestImmixModesGiveOneAnswer(t *testing.T) {
	config := run.Config{Workload: "cache", Size: new(1000), Ops: new(int64(10_000)), Heap: 3 * region.MiB, Verify: run.VerifyPauses, GCThreads: 2}
	var want results.Checksum
	for _, flags := range []string{
		"", "-XX:-ImmixLineMarks", "-XX:-ImmixConservativeLines", "-XX:-ImmixOverflow", "-XX:-ImmixDefrag", "-XX:ImmixHeadroomPercent=0",
		"-XX:ImmixBlockSize=64k -XX:ImmixLineSize=256", "-XX:+ImmixSticky", "-XX:+ImmixSticky -XX:-ImmixCopyYoung -XX:ImmixNurserySize=256k",
	} {
		config.Heap = 3 * region.MiB
		if flags == "-XX:-ImmixLineMarks" {
			config.Heap = 8 * region.MiB
		}
		set, err := onImmix(t, config, flags)
		if err != nil {
			t.Fatalf("%s: %v", flags, err)
		}
		got := set.Runs[0].Checksum.Or(0)
		if flags == "" {
			want = got
		}
		if got != want || len(set.Pauses) == 0 {
			t.Errorf("%s: checksum %v after %d pauses, want %v", flags, got, len(set.Pauses), want)
		}
	}
}

// Scattered small survivors leave few lines free, so only copying makes room.
func TestImmixDefragmentationSavesATightHeap(t *testing.T) {
	config := run.Config{Workload: "graph", Size: new(3000), Ops: new(int64(40_000)), Heap: 700 * region.KiB, SimCores: 3}
	if _, err := onImmix(t, config, ""); err != nil {
		t.Error(err)
	}
	for _, flags := range []string{"-XX:-ImmixDefrag", "-XX:-ImmixLineMarks"} {
		if set, _ := onImmix(t, config, flags); set.Runs[0].Status != results.StatusOOM {
			t.Errorf("%s: status %v", flags, set.Runs[0].Status)
		}
	}
}

func TestImmixSlidingSavesLargeObjects(t *testing.T) {
	config := run.Config{Workload: "fragment", Heap: 22 * region.MiB, SimCores: 2}
	if _, err := onImmix(t, config, ""); err != nil {
		t.Error(err)
	}
	if set, _ := onImmix(t, config, "-XX:-ImmixSlideBlocks"); set.Runs[0].Status != results.StatusOOM {
		t.Errorf("with no sliding: status %v", set.Runs[0].Status)
	}
}

func TestImmixOverflowAllocationSparesHoles(t *testing.T) {
	config := run.Config{Workload: "cache", Size: new(1000), Ops: new(int64(20_000)), Heap: 3 * region.MiB, SimCores: 2}
	with, err := onImmix(t, config, "")
	without, err2 := onImmix(t, config, "-XX:-ImmixOverflow")
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	if a, b := counter(with, immix.SkippedBytes), counter(without, immix.SkippedBytes); a >= b || counter(without, immix.OverflowBytes) != 0 {
		t.Errorf("%d bytes of holes skipped with it, and %d without", a, b)
	}
}

func TestImmixRefusesBadOptions(t *testing.T) {
	for flags, want := range map[string]string{
		"-XX:ImmixBlockSize=24k":                      "not a power of two",
		"-XX:ImmixLineSize=96":                        "not a power of two",
		"-XX:ImmixBlockSize=1k -XX:ImmixLineSize=256": "use at most 128",
		"-XX:ImmixBlockSize=1m":                       "at least 8 blocks",
		"-XX:ImmixNurserySize=1m":                     "would do nothing",
		"-XX:-ImmixDefrag -XX:ImmixHeadroomPercent=5": "would do nothing",
		"-XX:-ImmixLineMarks -XX:+ImmixOverflow":      "would do nothing",
	} {
		if _, err := onImmix(t, run.Config{Heap: 4 * region.MiB}, flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", flags, err, want)
		}
	}
}
