package region

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

func mapMemory(size int) ([]byte, error) {
	start, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, start)), size), nil
}

func unmapMemory(mapping []byte) error {
	return windows.VirtualFree(address(mapping), 0, windows.MEM_RELEASE)
}

func protect(pages []byte, usable bool) error {
	var old uint32
	if usable {
		return windows.VirtualProtect(address(pages), uintptr(len(pages)), windows.PAGE_READWRITE, &old)
	}
	return windows.VirtualProtect(address(pages), uintptr(len(pages)), windows.PAGE_NOACCESS, &old)
}
