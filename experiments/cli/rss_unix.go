//go:build unix

package cli

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/gcrig/gcrig/experiments/results"
)

func peakRSS() results.Opt[int64] {
	var usage unix.Rusage
	err := unix.Getrusage(unix.RUSAGE_SELF, &usage)
	if runtime.GOOS != "darwin" {
		usage.Maxrss *= 1024
	}
	return results.KnownIf(usage.Maxrss, err == nil)
}
