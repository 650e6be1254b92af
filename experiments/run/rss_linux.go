package run

import (
	"fmt"
	"os"
	"strings"

	"github.com/gcrig/gcrig/experiments/results"
)

// PeakRSS returns the most memory that the process has held. Linux's getrusage
// would not do: its figure starts from that of the parent process.
func PeakRSS() results.Opt[int64] {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err := fmt.Sscan(rest, &kibibytes)
	return results.KnownIf(kibibytes<<10, err == nil)
}
