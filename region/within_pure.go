//go:build !amd64 || purego

package region

// Within reads the 64 words from start as 128 slots, and returns a bit for each that refers into s.
func (m Memory) Within(start Ref, s Span) (masks [2]uint64) {
	for i := range Addr(128) {
		masks[i/64] |= (uint64(m.Slot(start.Addr()+i).Ref()-s.Start) - uint64(s.Words())) >> 63 << (i % 64)
	}
	return masks
}
