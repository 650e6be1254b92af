package immix

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// block is what the last sweep found in a block, and whether it has been taken since.
type block struct {
	holes  []region.Span
	live   region.Words // Of marked objects.
	free   region.Words // Of the holes.
	widest region.Words // Of one hole.
	used   bool         // It is not in the pool.
	open   bool         // It has holes that no thread has been given.
}

// space hands blocks to threads, and pages to large objects.
type space struct {
	settings
	world        *mutator.World
	marks        []byte // 1 for each marked line.
	lock         *sched.Mutex
	table        []block
	pool         pool
	headroom     int // The free blocks that mutators may not take.
	largeObjects []region.Span
	largeWords   region.Words
	holes        []region.Span // The blocks' lists are parts of this.
	round
}

// round is the state of allocation, which each sweep starts afresh.
type round struct {
	recyclable []int32      // The blocks with holes, in address order.
	next       int          // In recyclable. No earlier block is open.
	nextWide   int          // In recyclable: where the last search for a wide hole ended.
	tooWide    region.Words // No open block has a hole of this size.
	holeWords  region.Words // Of open blocks.
	taken      region.Words
	starved    bool // An overflow allocator found holes left and no free block.
}

func newSpace(w *mutator.World, config settings) *space {
	blocks := config.blocks.Count(w.Arena.Words())
	s := &space{
		settings: config, headroom: config.leastHeadroom, world: w, lock: w.Machine.NewMutex("the block lists"),
		table: make([]block, blocks), pool: pool{blocks: config.blocks, least: config.large},
	}
	s.marks = region.NewTable[byte](w.Arena, blocks*s.linesPerBlock())
	s.refillPool()
	return s
}

func (s *space) linesPerBlock() int { return int(s.blocks.Words() / s.lines.Words()) }

func (s *space) marksOf(block int) []byte {
	return s.marks[block*s.linesPerBlock():][:s.linesPerBlock()]
}

// inBlock reports whether an object lies on lines, not on pages of its own. A large
// one does if it happened to fit its mutator's hole, as the fast path tests nothing else.
func (s *space) inBlock(r region.Ref) bool { return s.table[s.blocks.Index(r)].used }

// free returns what no thread has been given, headroom included.
func (s *space) free() region.Words { return s.pool.words + s.holeWords }

// room returns the part of that which copies can use.
func (s *space) room() region.Words { return region.Words(s.pool.whole)*s.blocks.Words() + s.holeWords }

// beyondHeadroom reports whether there is room to spare for mutators. When copying has
// used up the free blocks, holes stand in for them, or no block could be emptied again.
func (s *space) beyondHeadroom() bool { return s.room() > region.Words(s.headroom)*s.blocks.Words() }

// takeBlock gives a mutator or a copying worker the holes of a block. A free
// block is one hole, which is written to whole. It returns none if the thread may have none.
//
// The main allocator takes recyclable blocks before free ones. The overflow
// allocator takes free ones, and failing that any with a hole of size words.
func (s *space) takeBlock(size region.Words, overflow, copying bool, whole *[1]region.Span) []region.Span {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.world.Machine.Work(sched.FreeChunk, 1)
	if !copying && (s.taken >= s.nursery || !s.beyondHeadroom()) {
		return nil
	}
	for ; !overflow && s.next < len(s.recyclable); s.next++ {
		if b := &s.table[s.recyclable[s.next]]; b.open {
			return s.close(b)
		}
	}
	if s.pool.whole > s.headroom || copying && s.pool.whole > 0 {
		i := s.pool.takeBlock()
		s.table[i].used, whole[0] = true, s.blocks.Region(i)
		s.taken += s.blocks.Words()
		return whole[:]
	}
	if b := s.findWide(size); b != nil {
		s.starved = true
		return s.close(b)
	}
	return nil
}

// close takes a block's holes out of use by others.
func (s *space) close(b *block) []region.Span {
	b.open = false
	s.holeWords -= b.free
	s.taken += b.free
	return b.holes
}

// findWide returns an open block with a hole of size words, or nil. It goes
// backwards, away from the blocks that main allocators will want next.
func (s *space) findWide(size region.Words) *block {
	if size >= s.tooWide {
		return nil
	}
	for range len(s.recyclable) - s.next {
		if s.nextWide--; s.nextWide < s.next {
			s.nextWide = len(s.recyclable) - 1
		}
		if b := &s.table[s.recyclable[s.nextWide]]; b.open && b.widest >= size {
			return b
		}
	}
	s.tooWide = size
	return nil
}

func (s *space) wholePages(size region.Words) region.Words {
	return region.Words(s.pages.Count(size)) * s.pages.Words()
}

// takeLarge returns the pages for a large object, or none.
func (s *space) takeLarge(size region.Words) region.Span {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.world.Machine.Work(sched.FreeChunk, 1)
	size = s.wholePages(size)
	i := s.pool.find(size, s.headroom)
	if i < 0 || s.taken >= s.nursery {
		return region.Span{}
	}
	pages := s.pool.take(i, size)
	s.largeObjects = append(s.largeObjects, pages)
	s.largeWords += size
	s.taken += size
	return pages
}

// fits reports whether a mutator can have size words. The world must be stopped.
func (s *space) fits(size region.Words) bool {
	if size >= s.large {
		return s.pool.find(s.wholePages(size), s.headroom) >= 0
	}
	return s.pool.whole > s.headroom || s.beyondHeadroom() && s.findWide(size) != nil
}
