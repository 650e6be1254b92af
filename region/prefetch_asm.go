//go:build (amd64 || arm64) && !purego

package region

import "unsafe"

// Prefetch starts to bring the headers of refs into the cache, so that the misses overlap.
func (m Memory) Prefetch(refs []Ref) { prefetch(m.base, refs) }

//go:noescape
func prefetch(base unsafe.Pointer, refs []Ref)
