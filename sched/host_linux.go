package sched

import "golang.org/x/sys/unix"

// relax offers the processor to another thread.
func relax() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
