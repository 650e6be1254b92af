package immix

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// sweep frees the large objects that are not live, and lists the holes and the
// free blocks. It reads line marks, and of objects only the headers of large ones.
func (s *space) sweep(live func(region.Ref) bool) mutator.Work {
	before, swept, larges := s.free(), 0, len(s.largeObjects)
	s.largeObjects = slices.DeleteFunc(s.largeObjects, func(pages region.Span) bool {
		if live(pages.Start) {
			return false
		}
		s.largeWords -= pages.Words()
		s.world.Check.Freed(pages)
		return true
	})
	slices.SortFunc(s.largeObjects, func(a, b region.Span) int { return cmp.Compare(a.Start, b.Start) })

	s.holes, s.round = s.holes[:0], round{recyclable: s.recyclable[:0], tooWide: math.MaxUint32}
	for i := range s.table {
		if s.table[i].used {
			s.sweepBlock(i)
			swept++
		}
	}
	s.refillPool()
	s.world.Machine.Work(sched.TableWord, len(s.table)+swept*s.linesPerBlock()/8)
	s.world.Machine.Work(sched.FreeChunk, len(s.holes)+larges)
	return mutator.Work{Bytes: (max(s.free(), before) - before).Bytes()}
}

func (s *space) sweepBlock(i int) {
	b, marks, whole := &s.table[i], s.marksOf(i), s.blocks.Region(i)
	if bytes.IndexByte(marks, 1) < 0 {
		*b = block{}
		s.world.Check.Freed(whole)
		return
	}
	*b = block{used: true, live: b.live}
	first, line := len(s.holes), s.lines.Words()
	for start, end := nextHole(marks, 0, s.conservative); start < end; start, end = nextHole(marks, end, s.conservative) {
		hole := whole.Start.Plus(region.Words(start) * line).Extent(region.Words(end-start) * line)
		s.holes = append(s.holes, hole)
		b.free, b.widest = b.free+hole.Words(), max(b.widest, hole.Words())
		s.world.Check.Freed(hole)
	}
	if b.holes = s.holes[first:]; len(b.holes) > 0 {
		b.open = true
		s.recyclable = append(s.recyclable, int32(i))
		s.holeWords += b.free
	}
}

// nextHole returns the first run of free lines in a block from a line on, or an
// empty one. With conservative marks, a small object may reach into the line after a marked one.
func nextHole(marks []byte, from int, conservative bool) (start, end int) {
	for end = from; start >= end || end == from; {
		offset := bytes.IndexByte(marks[end:], 0)
		if offset < 0 {
			return 0, 0
		}
		start, end = end+offset, len(marks)
		if length := bytes.IndexByte(marks[start:], 1); length >= 0 {
			end = start + length
		}
		if conservative && start > 0 {
			start++
		}
	}
	return start, end
}

// covers reports whether the marks keep all of an object out of holes.
func (s *space) covers(object region.Span) bool {
	if !s.inBlock(object.Start) {
		return true
	}
	lines := s.marks[s.lines.Index(object.Start) : s.lines.Index(object.End-1)+1]
	if s.conservative && len(lines) > 1 {
		lines = lines[:len(lines)-1]
	}
	return !slices.Contains(lines, 0)
}

// occupied yields the used blocks and the large objects, in address order after
// a sweep, and for each whether it is a block.
func (s *space) occupied(yield func(region.Span, bool) bool) {
	large := s.largeObjects
	for i := range s.table {
		whole := s.blocks.Region(i)
		for ; len(large) > 0 && large[0].Start < whole.End; large = large[1:] {
			if !yield(large[0], false) {
				return
			}
		}
		if s.table[i].used && !yield(whole, true) {
			return
		}
	}
}

// end returns the end of the last whole page.
func (s *space) end() region.Ref { return s.pages.Region(int(s.pages.Index(s.world.Arena.End))).Start }

func (s *space) refillPool() {
	s.pool.reset()
	start := region.Origin
	for used := range s.occupied {
		s.pool.add(region.Span{Start: start, End: used.Start})
		start = used.End
	}
	s.pool.add(region.Span{Start: start, End: s.end()})
}
