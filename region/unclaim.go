package region

import "sync/atomic"

// Unclaim clears the bits of s, while other threads may be claiming those nearby.
func (b Bitmap) Unclaim(s Span) {
	for s.Start < s.End {
		mask, rest := head(s)
		atomic.AndUint64(&b.words[s.Start/64], ^mask)
		s = rest
	}
}
