//go:build unix

package region

import "golang.org/x/sys/unix"

// mapMemory reserves no swap, so that a lazy arena can be larger than the machine.
func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
}

func unmapMemory(mapping []byte) error { return unix.Munmap(mapping) }

func protect(pages []byte, usable bool) error {
	if usable {
		return unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE)
	}
	return unix.Mprotect(pages, unix.PROT_NONE)
}
