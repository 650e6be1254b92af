package immix

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// allocator is one thread's two ways through the heap: the main one, which gives
// whole holes to bump through, and the overflow one, which places single objects.
type allocator struct {
	space          *space
	copying        bool // It is a worker's, and may use the headroom.
	main, overflow cursor
	latest         region.Span // The hole that Claim gave last.
	spill          region.Span // What is left of the overflow allocator's hole.

	skipped, overflowed region.Words
	_                   [64]byte
}

// cursor is the holes of a block that a thread has not yet come to.
type cursor struct {
	holes []region.Span
	whole [1]region.Span
}

// nextHole skips to a hole of at least size words. It is empty if there is none.
func (a *allocator) nextHole(c *cursor, size region.Words) region.Span {
	for {
		if len(c.holes) == 0 {
			if c.holes = a.space.takeBlock(size, c == &a.overflow, a.copying, &c.whole); len(c.holes) == 0 {
				return region.Span{}
			}
		}
		hole := c.holes[0]
		c.holes = c.holes[1:]
		a.space.world.Machine.Work(sched.FreeChunk, 1)
		if hole.Words() >= size {
			return hole
		}
		a.skipped += hole.Words()
	}
}

// Claim implements region.Source. No hole is longer than a block.
func (a *allocator) Claim(least, _ region.Words) region.Span {
	a.latest = a.nextHole(&a.main, least)
	return a.latest
}

// Unclaim implements region.Source. The end of a hole waits for the next sweep.
func (a *allocator) Unclaim(rest region.Span) bool {
	if !a.space.world.Stopped() {
		a.skipped += rest.Words()
	}
	return true
}

// overflows reports whether an object that misses the present hole should leave
// it to smaller ones. Any hole has room for an object of up to a line.
func (a *allocator) overflows(size region.Words) bool {
	return a.space.overflow && size > a.space.lines.Words()
}

// spillFor returns the overflow allocator's hole, with room for size words, or nil.
func (a *allocator) spillFor(size region.Words) *region.Span {
	if a.spill.Words() < size {
		hole := a.nextHole(&a.overflow, size)
		if hole.Empty() {
			return nil
		}
		a.skipped += a.spill.Words()
		a.spill = hole
	}
	return &a.spill
}

// claimOverflow returns room for one object, or none.
func (a *allocator) claimOverflow(size region.Words) (room region.Span) {
	if a.spillFor(size) != nil {
		room, a.spill = a.spill.Cut(size)
		a.overflowed += size
	}
	return room
}

// reset forgets the holes, which a sweep is about to find again.
func (a *allocator) reset() { *a = allocator{space: a.space, copying: a.copying} }
