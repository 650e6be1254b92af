package immix

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// allocator is one thread's two ways through the heap: the main one, which gives
// whole holes to bump through, and the overflow one, which places single objects.
type allocator struct {
	space          *space
	copying        bool // It is the workers', and may use the headroom.
	main, overflow cursor
	latest         region.Span // The main allocator's hole.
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

// claimOverflow returns room for one object, or none.
func (a *allocator) claimOverflow(size region.Words) (room region.Span) {
	if a.spill.Words() < size {
		hole := a.nextHole(&a.overflow, size)
		if hole.Empty() {
			return hole
		}
		a.skipped += a.spill.Words()
		a.spill = hole
	}
	room, a.spill = a.spill.Cut(size)
	a.overflowed += size
	return room
}

// reset forgets the holes, which a sweep is about to find again.
func (a *allocator) reset() { *a = allocator{space: a.space, copying: a.copying} }

// copyAllocator is shared by the workers. With whole blocks of their own, one could
// have none while another had room to spare, and would strand objects in every candidate.
type copyAllocator struct {
	allocator
	lock *sched.Mutex
}

// piecesPerBlock trades the room that a worker holds back against taking the lock.
const piecesPerBlock = 16

// share returns room for at least size words, or none. Each of the two allocators falls back on the other's hole.
func (a *copyAllocator) share(size region.Words) (piece region.Span) {
	a.lock.Lock()
	defer a.lock.Unlock()
	hole, most := &a.latest, max(size, a.space.blocks.Words()/piecesPerBlock)
	if a.overflows(size) {
		if piece = a.claimOverflow(size); !piece.Empty() {
			return piece
		}
	} else if hole.Words() < size && a.Claim(size, size).Empty() {
		hole = &a.spill
	}
	if hole.Words() >= size {
		piece, *hole = hole.Cut(most)
	}
	return piece
}
