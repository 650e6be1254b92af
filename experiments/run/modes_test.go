//go:build integration

package run_test

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/gctest"
)

// The default modes are in TestEveryCollectorConforms.
func TestEveryModeGivesTheChecksums(t *testing.T) {
	for _, mode := range []string{
		"serial RememberedSet=objects",
		"serial UseParNewGC=true",
		"serial UseParNewGC=true RememberedSet=objects",
		"parallel UseAdaptiveSizePolicy=false",
		"parallel UseParallelOldGC=false",
		"parallel MaxGCPauseMillis=1 GCTimeRatio=1",
		"semispace CopyOrder=depth-first",
		"markcompact Compaction=classic",
		"marksweep FreeListFit=first",
		"marksweep FreeListFit=best LazySweep=false",
		"marksweep MarkingBarrier=dijkstra",
		"marksweep MarkingBarrier=steele",
		"marksweep MarkingBarrier=yuasa",
		"refcount RCCounting=immediate",
		"refcount RCLazyModBuffer=false",
		"refcount RCBornDead=false",
		"refcount RCCycles=trace RCCountBits=2",
		"refcount RCCycles=none",
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			words, options := strings.Fields(mode), map[string]string{}
			for _, word := range words[1:] {
				name, value, _ := strings.Cut(word, "=")
				options[name] = value
			}
			spec, err := catalogue.Builtin().Collector(words[0])
			if err != nil {
				t.Fatal(err)
			}
			gctest.Checksums(t, spec, options)
		})
	}
}
