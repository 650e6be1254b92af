package cli

import "github.com/gcrig/gcrig/experiments/results"

// peakRSS is not known on Windows.
func peakRSS() results.Opt[int64] { return results.Opt[int64]{} }
