//go:build !(amd64 || arm64) || purego

package region

import "sync/atomic"

// Prefetch brings the headers of refs into the cache, so that the misses overlap.
func (m Memory) Prefetch(refs []Ref) {
	for _, r := range refs {
		if r != Nil {
			atomic.LoadUint64((*uint64)(m.at(r))) // The compiler would drop a plain load.
		}
	}
}
