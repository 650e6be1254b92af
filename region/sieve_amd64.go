//go:build !purego

package region

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Sift reads the 64 words from start as 128 slots, and returns a bit for each that refers into s.
func (m Memory) Sift(start Ref, s *Sieve) (low, high uint64) {
	if cpu.X86.HasAVX2 {
		return sift(m.at(start), s)
	}
	return m.siftSlowly(start, s)
}

//go:noescape
func sift(slots unsafe.Pointer, s *Sieve) (low, high uint64)
