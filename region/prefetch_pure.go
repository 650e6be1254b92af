//go:build !(amd64 || arm64) || purego

package region

import "sync/atomic"

// PrefetchAround brings the headers of refs into the cache, so that the misses overlap.
// It has to load them, so it cannot risk the words around them.
func (m Memory) PrefetchAround(refs []Ref, _, _ Words) {
	for _, r := range refs {
		if r != Nil {
			atomic.LoadUint64((*uint64)(m.at(r))) // The compiler would drop a plain load.
		}
	}
}
