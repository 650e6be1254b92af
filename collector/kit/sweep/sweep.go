package sweep

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

const (
	// stepBlocks is how many blocks a step passes while it holds the lock: some microseconds.
	stepBlocks = 512
	// skipWords is the most live words that count as one block. Only their marks are read.
	skipWords = 4096
)

// sweeper is a sweep's place. Between steps blocks are split but never merged, so both stay at the starts of blocks.
type sweeper struct {
	finger region.Ref
	last   region.Ref // The chunk that it made last, which may since have been allocated.
}

// BeginSweep puts the sweep at the start of the space.
func (s *Space) BeginSweep() { s.sweeper = sweeper{finger: s.Start} }

// Sweep frees some unmarked objects, merging them with their free neighbours, and reports whether it is done.
func (s *Space) Sweep(work *mutator.Work) bool {
	s.Lock.Lock()
	defer s.Lock.Unlock()
	machine, finger := s.world.Machine, s.sweeper.finger
	steps, chunks := machine.Batch(stepBlocks/4)*4, 0
	budget := steps
	for ; budget > 0 && finger < s.End; budget-- {
		if s.marks.Get(finger) {
			window, _ := region.Span{Start: finger, End: s.End}.Cut(skipWords)
			if finger = s.marks.NextClear(window); finger < s.End && !s.marks.Get(finger) && s.isPad(finger) {
				finger++
			}
			continue
		}
		dead := region.Span{Start: finger, End: finger}
		for ; budget > 0 && dead.End < s.End && !s.marks.Get(dead.End); budget-- {
			dead.End = s.discard(dead.End, work)
		}
		s.coalesce(dead)
		finger, chunks = dead.End, chunks+1
	}
	s.sweeper.finger = finger
	s.black = finger < s.End
	machine.Work(sched.WalkObject, steps-max(budget, 0))
	machine.Work(sched.FreeChunk, chunks)
	return !s.black
}

// isPad reports whether r is the word that rounds the object before it up to a chunk's size.
func (s *Space) isPad(r region.Ref) bool {
	return s.mem.Shape(r) == region.InstanceShape(region.FillerClass, 1, 0)
}

// discard takes the unmarked block at r out of use, and returns its end.
func (s *Space) discard(r region.Ref, work *mutator.Work) region.Ref {
	shape := s.mem.Shape(r)
	end := s.mem.After(r, shape)
	if shape.Class() == region.FreeClass {
		s.lists.Remove(r)
		return end
	}
	block := region.Span{Start: r, End: end}
	if shape.Class() != region.FillerClass {
		work.Objects++
		work.Bytes += block.Bytes()
	}
	s.world.Check.Freed(block)
	return end
}

func (s *Space) coalesce(dead region.Span) {
	s.offsets.Forget(dead)
	if last := s.sweeper.last; last != region.Nil && s.mem.Shape(last).Class() == region.FreeClass && last.Plus(s.mem.Size(last)) == dead.Start {
		s.lists.Remove(last)
		s.offsets.Forget(region.Span{Start: max(last, (dead.Start-1)&^(remset.CardWords-1)), End: dead.Start})
		dead.Start = last
	}
	s.release(dead)
	s.sweeper.last = dead.Start
}
