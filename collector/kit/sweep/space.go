// Package sweep is a space whose objects never move: they are allocated from free
// lists, and a sweep, which may run beside the mutators, gives the dead ones back.
package sweep

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// The faults of a Space.
var (
	LateHeader    = &mutator.Fault{Name: "late-header", Effect: "a block is allocated in view of the sweeper before its header is written"}
	AllocateWhite = &mutator.Fault{Name: "allocate-white", Effect: "an object allocated in old during a cycle is not marked"}
)

// Space is a free-list space with a block offset table. Every word of it belongs
// to an object, a filler or a free chunk.
type Space struct {
	region.Span
	// Lock guards the lists. Whoever walks the space beside the mutators holds it.
	Lock *sched.Mutex
	// Promoted, if not nil, is told of the objects that enter by evacuation.
	Promoted func(region.Span)

	world   *mutator.World
	mem     region.Memory
	lists   *region.FreeList
	offsets remset.Offsets
	marks   region.Bitmap
	free    atomic.Uint32
	black   bool // New objects are marked, so that the coming sweep keeps them.
	sweeper sweeper
	buffer  region.Words
	caches  []cache
}

// NewSpace returns an empty space, into which workers can promote through buffers of the given size.
func NewSpace(w *mutator.World, s region.Span, offsets remset.Offsets, marks region.Bitmap, workers int, buffer region.Words) *Space {
	space := &Space{
		Span: s, Lock: w.Machine.NewMutex("the free lists"),
		world: w, mem: w.Arena.Memory, lists: region.NewFreeList(w.Arena.Memory), offsets: offsets, marks: marks,
		buffer: buffer, caches: make([]cache, workers),
	}
	space.Compacted(s.Start)
	return space
}

// Walkable returns the whole space.
func (s *Space) Walkable() region.Span { return s.Span }

// Free returns the size of the free chunks.
func (s *Space) Free() region.Words { return region.Words(s.free.Load()) }

// Largest returns the size of the largest. The world must be stopped.
func (s *Space) Largest() region.Words { return s.lists.Largest() }

// DeadWood is zero: a compaction of this space is for curing fragmentation.
func (s *Space) DeadWood() region.Words { return 0 }

// Compacted makes everything from top up one free chunk, and ends any cycle.
func (s *Space) Compacted(top region.Ref) {
	s.black = false
	s.lists.Reset()
	rest := region.Span{Start: top, End: s.End}
	s.offsets.Forget(rest)
	s.release(rest)
}

// AllocateBlack marks new objects from now until the next sweep ends. The world must be stopped.
func (s *Space) AllocateBlack() { s.black = true }

// release frees a block in which the offset table knows no objects. One that is too
// small for a chunk is lost until a neighbour dies.
func (s *Space) release(block region.Span) {
	if block.Words() >= region.MinChunk {
		s.lists.Add(block)
		s.offsets.RecordFree(block)
	} else {
		s.mem.Fill(block)
		s.offsets.Record(block)
	}
	s.free.Store(uint32(s.lists.Free()))
}

// take removes the best fit for least words, cut down to most if a chunk can be made of the rest.
func (s *Space) take(least, most region.Words) region.Span {
	chunk, rest := s.lists.BestFit(least), region.Span{}
	if chunk.Words() >= most+region.MinChunk {
		chunk, rest = chunk.Cut(most)
	}
	s.release(rest)
	return chunk
}

// Allocate places an object directly. The header is written under the lock, or a
// walker could take rubbish for the block's size.
func (s *Space) Allocate(req mutator.Request) region.Ref {
	size := max(req.Words, region.MinChunk)
	s.Lock.Lock()
	defer s.Lock.Unlock()
	block := s.take(size, size)
	s.world.Machine.Work(sched.FreeChunk, 1)
	if block.Empty() {
		return region.Nil
	}
	if s.world.Fault == LateHeader {
		s.mem.SetHeader(block.Start, 0)
		s.Lock.Unlock()
		s.world.Machine.Point("block published")
		s.Lock.Lock()
	}
	object, pad := block.Cut(req.Words)
	req.Format(s.mem, object.Start)
	s.mem.Fill(pad)
	s.offsets.Record(object)
	s.offsets.Record(pad)
	if s.black && s.world.Fault != AllocateWhite {
		s.marks.Claim(block)
	}
	return object.Start
}
