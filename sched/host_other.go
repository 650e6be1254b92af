//go:build !linux

package sched

import "runtime"

// relax offers the processor to another thread.
func relax() { runtime.Gosched() }
