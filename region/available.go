package region

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/shirou/gopsutil/v4/mem"
)

// availableMemory returns what the process can touch without swapping or
// being killed: the least of the limits that the system reports.
func availableMemory() Bytes {
	room := uint64(math.MaxInt64)
	if system, err := mem.VirtualMemory(); err == nil {
		room = system.Available
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		room = min(room, limit)
	}
	return Bytes(room)
}
