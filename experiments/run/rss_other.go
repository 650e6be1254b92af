//go:build !linux && !darwin

package run

import "github.com/gcrig/gcrig/experiments/results"

// PeakRSS is not known on this system.
func PeakRSS() results.Opt[int64] { return results.Opt[int64]{} }
