//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakRSS(state *os.ProcessState) int64 {
	rss := int64(state.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // 32 bits on some systems.
	if runtime.GOOS == "darwin" {
		return rss
	}
	return rss << 10
}
