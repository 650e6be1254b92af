package run

import (
	"runtime"
	"runtime/debug"
)

// IdleHostCollector keeps Go's own collector out of a timed run, in which little is allocated on Go's heap.
func (p Plan) IdleHostCollector() (restore func()) {
	if p.Verify != VerifyOff {
		return func() {}
	}
	var held runtime.MemStats // A workload's input may be large.
	runtime.ReadMemStats(&held)
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(256<<20+int64(p.Heap)+int64(held.Sys))
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}
