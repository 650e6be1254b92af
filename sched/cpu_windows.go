package sched

import (
	"time"
	"unsafe" //nolint:depguard // x/sys has no wrapper for this call.

	"golang.org/x/sys/windows"
)

var getThreadTimes = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetThreadTimes")

func threadCPU() time.Duration {
	var created, exited, kernel, user int64 // In units of 100 ns.
	ok, _, err := getThreadTimes.Call(uintptr(windows.CurrentThread()),
		uintptr(unsafe.Pointer(&created)), uintptr(unsafe.Pointer(&exited)),
		uintptr(unsafe.Pointer(&kernel)), uintptr(unsafe.Pointer(&user)))
	if ok == 0 {
		panic(err)
	}
	return time.Duration(kernel+user) * 100
}
