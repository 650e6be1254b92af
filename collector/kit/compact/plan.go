package compact

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const (
	blockWords = region.BitmapWords
	// pieceWords is the usual size of a piece: 128 KiB, which is still cached when it moves.
	pieceWords = 16 << 10
	// leastPieces is into how many a heap is cut if it is too small for that size.
	leastPieces = 64
)

// plan decides where everything goes, from the bitmap alone, and returns the new tops.
func (c *Compactor) plan(spaces []Space) []region.Ref {
	c.pieces, c.still = c.pieces[:0], c.world.Arena.End
	tops := make([]region.Ref, len(spaces))
	for i, s := range spaces {
		tops[i] = s.Start
	}
	target := 0
	for i := range spaces {
		s := &spaces[i]
		rest := region.Span{Start: s.Start, End: s.Top}
		c.world.Machine.Work(sched.TableWord, int(2*rest.Words()/blockWords))
		if s.Pinned {
			tops[i] = c.assign(s, rest, s.Start)
			continue
		}
		for !rest.Empty() {
			for spaces[target].Pinned {
				target++
			}
			part := c.fitting(s, rest, region.Words(spaces[target].End-tops[target]))
			tops[target] = c.assign(s, part, tops[target])
			if rest.Start = part.End; !rest.Empty() {
				target++
			}
		}
	}
	return tops
}

// assign sends the marked objects of s, a part of space, to consecutive places, and returns where they end.
func (c *Compactor) assign(space *Space, s region.Span, to region.Ref) region.Ref {
	for s.Start = c.Bits.NextSet(s); !s.Empty(); s.Start = c.Bits.NextSet(s) {
		from := region.Span{Start: s.Start, End: c.pieceEnd(space, s)}
		end := c.Bits.Pack(from, to, c.bases)
		if from.Start != to {
			c.still = min(c.still, from.Start)
		} else if gap := c.Bits.NextClear(from); gap < end {
			c.still = min(c.still, gap)
		}
		c.pieces = append(c.pieces, piece{from: from, to: region.Span{Start: to, End: end}})
		s.Start, to = from.End, end
	}
	return to
}

// pieceEnd returns a place inside no object at which to end the first piece of s.
// The bitmap does not part objects that touch, so it looks for a gap or asks the space.
func (c *Compactor) pieceEnd(space *Space, s region.Span) region.Ref {
	size := min(pieceWords, c.world.Arena.Words()/leastPieces)
	for _, rest := s.Cut(size); !rest.Empty(); {
		if end := space.boundary(rest.Start); end > s.Start {
			return end
		}
		var window region.Span
		window, rest = rest.Cut(size)
		if gap := c.Bits.NextClear(window); gap < window.End {
			return gap
		}
	}
	return s.End
}

// fitting returns the longest start of s whose marked objects fit in room. The
// objects that start in one block share a table entry, so it does not part them.
func (c *Compactor) fitting(space *Space, s region.Span, room region.Words) region.Span {
	if s.Words() <= room {
		return s
	}
	// Find the block in which the room runs out, and the last before it that no object runs into.
	from, roomThere := s.Start, room
	block, rest := s.Cut(blockWords - region.Words(s.Start%blockWords))
	for live := c.Bits.Count(block); live <= room; live = c.Bits.Count(block) {
		if rest.Empty() {
			return s
		}
		if room -= live; !c.Bits.Get(block.End - 1) {
			from, roomThere = block.End, room
		}
		block, rest = rest.Cut(blockWords)
	}
	// The first object that does not fit may start in an earlier block, whose start the walk must pass.
	if nearer := space.boundary(space.boundary(block.Start)); nearer > from {
		from, roomThere = nearer, roomThere-c.Bits.Count(region.Span{Start: from, End: nearer})
	}
	for r, cut := from, from; ; {
		if r = c.Bits.NextSet(region.Span{Start: r, End: s.End}); r/blockWords != cut/blockWords {
			cut = r
		}
		size := region.Words(c.world.Arena.After(r, c.world.Arena.Shape(r)) - r)
		if size > roomThere {
			return region.Span{Start: s.Start, End: cut}
		}
		r, roomThere = r.Plus(size), roomThere-size
	}
}
