//go:build !purego

package region

import "unsafe"

// Within reads the 64 words from start as 128 slots, and returns a bit for each that refers into s.
func (m Memory) Within(start Ref, s Span) (masks [2]uint64) {
	within(m.at(start), uint32(s.Start), uint32(s.Words()), &masks)
	return masks
}

//go:noescape
func within(slots unsafe.Pointer, start, length uint32, masks *[2]uint64)
