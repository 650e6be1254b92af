//go:build !unix

package main

import "os"

// peakRSS is 0, for unknown: Windows keeps no such figure for a process that has ended.
func peakRSS(*os.ProcessState) int64 { return 0 }
