package immix

import (
	"slices"

	"github.com/gcrig/gcrig/region"
)

// pool is the memory that is in no block or large object. Blocks come from its low
// end and large objects from its high end, so that the one seldom splits room for the other.
type pool struct {
	blocks  region.Grid
	least   region.Words  // A shorter extent is no use.
	extents []region.Span // In address order.
	low     int           // No extent before this one holds a block.
	whole   int           // The blocks that the extents hold.
	words   region.Words
}

func (p *pool) reset() { *p = pool{blocks: p.blocks, least: p.least, extents: p.extents[:0]} }

// firstBlock returns the first block that starts at r or after it.
func (p *pool) firstBlock(r region.Ref) int { return p.blocks.Count(region.Words(r - region.Origin)) }

// blocksIn returns how many whole blocks s holds.
func (p *pool) blocksIn(s region.Span) int {
	return max(0, int(p.blocks.Index(s.End))-p.firstBlock(s.Start))
}

// add appends an extent that lies above the others.
func (p *pool) add(s region.Span) {
	if s.Words() >= p.least {
		p.extents = append(p.extents, region.Span{Start: s.Start, End: s.Start})
		p.replace(len(p.extents)-1, s)
	}
}

func (p *pool) replace(i int, s region.Span) {
	p.whole += p.blocksIn(s) - p.blocksIn(p.extents[i])
	p.words += s.Words() - p.extents[i].Words()
	p.extents[i] = s
}

// takeBlock returns the lowest free block. There must be one.
func (p *pool) takeBlock() int {
	for p.blocksIn(p.extents[p.low]) == 0 {
		p.low++
	}
	extent := p.extents[p.low]
	i := p.firstBlock(extent.Start)
	p.replace(p.low, region.Span{Start: p.blocks.Region(i).End, End: extent.End})
	return i
}

// find returns the highest extent that can give size words and leave spare blocks free, or -1.
func (p *pool) find(size region.Words, spare int) int {
	for i, extent := range slices.Backward(p.extents) {
		if extent.Words() < size {
			continue
		}
		rest, _ := extent.Cut(extent.Words() - size)
		if lost := p.blocksIn(extent) - p.blocksIn(rest); lost == 0 || p.whole-lost >= spare {
			return i
		}
	}
	return -1
}

// take cuts size words from the top of an extent.
func (p *pool) take(i int, size region.Words) region.Span {
	rest, taken := p.extents[i].Cut(p.extents[i].Words() - size)
	if rest.Words() >= p.least {
		p.replace(i, rest)
		return taken
	}
	p.replace(i, rest.Start.Extent(0))
	if p.extents = slices.Delete(p.extents, i, i+1); i < p.low {
		p.low--
	}
	return taken
}
