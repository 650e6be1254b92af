//go:build integration

package heapdump_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gcrig/gcrig/region"
)

// TestRealDumps runs the dumps that package hprof's TestRealPrograms left in $DUMPS.
func TestRealDumps(t *testing.T) {
	for name, heap := range map[string]region.Bytes{"javac": 24 * region.MiB, "javadoc": 32 * region.MiB, "jshell": 96 * region.MiB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSurvival(t, filepath.Join(os.Getenv("DUMPS"), name+".hprof.gz"), heap, int64(heap/region.KiB)*2/3)
		})
	}
}
