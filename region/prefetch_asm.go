//go:build (amd64 || arm64) && !purego

package region

// PrefetchAround starts to bring into the cache, for each of refs, the words from
// before it to after it, so that the misses overlap.
func (m Memory) PrefetchAround(refs []Ref, before, after Words) {
	prefetch(uintptr(m.base)-uintptr(before)*8, uintptr(before+after)*8, refs)
}

//go:noescape
func prefetch(base, length uintptr, refs []Ref)
