package compact

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const blockWords = region.BitmapWords

// plan decides where everything goes, from the bitmap alone, and returns the new tops.
func (c *Compactor) plan(spaces []Space) []region.Ref {
	c.moves, c.still = c.moves[:0], c.world.Arena.End
	tops := make([]region.Ref, len(spaces))
	for i, s := range spaces {
		tops[i] = s.Start
	}
	target := 0
	for i, s := range spaces {
		rest := region.Span{Start: s.Start, End: s.Top}
		c.world.Machine.Work(sched.TableWord, int(3*rest.Words()/blockWords))
		if s.Pinned {
			tops[i] = c.assign(rest, s.Start)
			continue
		}
		for !rest.Empty() {
			for spaces[target].Pinned {
				target++
			}
			part := c.fitting(rest, region.Words(spaces[target].End-tops[target]))
			tops[target] = c.assign(part, tops[target])
			if rest.Start = part.End; !rest.Empty() {
				target++
			}
		}
	}
	return tops
}

// assign sends the marked objects of s to consecutive places, and returns where they end.
func (c *Compactor) assign(s region.Span, to region.Ref) region.Ref {
	first := c.Bits.NextSet(s)
	if first == s.End {
		return to
	}
	c.moves = append(c.moves, move{s, to})
	if first != to {
		c.still = min(c.still, first)
	} else if gap := c.Bits.NextClear(region.Span{Start: first, End: s.End}); gap < s.End {
		c.still = min(c.still, gap)
	}
	for !s.Empty() {
		var block region.Span
		block, s = s.Cut(blockWords - region.Words(s.Start%blockWords))
		c.bases[block.Start/blockWords] = to - region.Ref(c.Bits.Before(block.Start))
		to = to.Plus(c.Bits.Count(block))
	}
	return to
}

// fitting returns the longest start of s whose marked objects fit in room. The
// objects that start in one block share a table entry, so it does not part them.
func (c *Compactor) fitting(s region.Span, room region.Words) region.Span {
	if s.Words() <= room || c.Bits.Count(s) <= room {
		return s
	}
	// The bitmap does not part objects that touch. So find the last block before the
	// room runs out that no object runs into, and walk from there.
	from, roomThere := s.Start, room
	block, rest := s.Cut(blockWords - region.Words(s.Start%blockWords))
	for live := c.Bits.Count(block); live <= room; live = c.Bits.Count(block) {
		if room -= live; !c.Bits.Get(block.End - 1) {
			from, roomThere = block.End, room
		}
		block, rest = rest.Cut(blockWords)
	}
	for r, cut := from, from; ; {
		if r = c.Bits.NextSet(region.Span{Start: r, End: s.End}); r/blockWords != cut/blockWords {
			cut = r
		}
		size := c.world.Arena.Size(r)
		if size > roomThere {
			return region.Span{Start: s.Start, End: cut}
		}
		r, roomThere = r.Plus(size), roomThere-size
	}
}
