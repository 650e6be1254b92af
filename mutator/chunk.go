package mutator

import (
	"math/bits"

	"github.com/gcrig/gcrig/region"
)

// The pool is committed a granule at a time, and a granule is cut into chunks of 4, 8, 16 or 32 KiB.
const (
	granuleBytes = 64 * region.KiB
	leastChunk   = 4 * region.KiB
	chunkSizes   = 4
)

// granule is committed while any of its chunks is in use, so one small survivor pins it all.
type granule struct {
	chunks int
	listed bool
}

// chunk is a piece of a granule, or else some whole ones.
type chunk struct {
	size    region.Bytes
	granule *granule
}

// chunkPool is the memory of the metaspace. Nothing reads metadata, so it keeps the books and holds no bytes.
type chunkPool struct {
	committed region.Bytes
	withRoom  [chunkSizes][]*granule // For each size. One that has emptied is dropped when it is met.
}

// chunkSize returns the size of a loader's nth chunk, given the request that it must hold.
// As in HotSpot, they grow 4, 4, 4, 8 and 16 KiB.
func chunkSize(n int, request region.Bytes) region.Bytes {
	if request > granuleBytes/2 {
		return roundUp(request, granuleBytes)
	}
	return max(leastChunk<<min(max(n-2, 0), 2), 1<<bits.Len64(uint64(request-1)))
}

func roundUp(n, unit region.Bytes) region.Bytes { return (n + unit - 1) / unit * unit }

func (p *chunkPool) list(size region.Bytes) *[]*granule {
	return &p.withRoom[bits.TrailingZeros64(uint64(size/leastChunk))]
}

// take returns a chunk, unless that would commit more than limit.
func (p *chunkPool) take(size, limit region.Bytes) (c chunk, ok bool) {
	if size >= granuleBytes {
		return chunk{size: size}, p.commit(size, limit)
	}
	list := p.list(size)
	for len(*list) > 0 && (*list)[len(*list)-1].chunks == 0 {
		*list = (*list)[:len(*list)-1]
	}
	if len(*list) == 0 {
		if !p.commit(granuleBytes, limit) {
			return c, false
		}
		*list = append(*list, &granule{listed: true})
	}
	g := (*list)[len(*list)-1]
	if g.chunks++; region.Bytes(g.chunks)*size == granuleBytes {
		*list, g.listed = (*list)[:len(*list)-1], false
	}
	return chunk{size, g}, true
}

func (p *chunkPool) commit(size, limit region.Bytes) bool {
	ok := p.committed+size <= limit
	if ok {
		p.committed += size
	}
	return ok
}

func (p *chunkPool) give(c chunk) {
	g := c.granule
	if g == nil {
		p.committed -= c.size
		return
	}
	if g.chunks--; g.chunks == 0 {
		p.committed -= granuleBytes
	} else if list := p.list(c.size); !g.listed {
		*list, g.listed = append(*list, g), true
	}
}
