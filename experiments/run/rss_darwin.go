package run

import (
	"golang.org/x/sys/unix"

	"github.com/gcrig/gcrig/experiments/results"
)

// PeakRSS returns the most memory that the process has held.
func PeakRSS() results.Opt[int64] {
	var usage unix.Rusage
	err := unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return results.KnownIf(usage.Maxrss, err == nil)
}
