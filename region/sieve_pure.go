//go:build !amd64 || purego

package region

// Sift reads the 64 words from start as 128 slots, and returns a bit for each that refers into s.
func (m Memory) Sift(start Ref, s *Sieve) (low, high uint64) { return m.siftSlowly(start, s) }
