package sweep

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// stockChunks is the most chunks that a worker takes under one lock.
const stockChunks = 64

// cache is the free chunks that one worker holds during an evacuation.
type cache struct {
	chunk region.Span                      // Its buffer lies within this.
	stock [region.ExactSizes][]region.Span // For objects of each size.
	_     [64]byte
}

// Refill implements evacuate.Destination. A buffer stops MinChunk short of its
// chunk's end, so what is left can always be a chunk, or an exact fit.
func (s *Space) Refill(worker int, buffer *region.Span, size region.Words) region.Span {
	c := &s.caches[worker]
	if size >= region.ExactSizes {
		s.Lock.Lock()
		defer s.Lock.Unlock()
		return s.promoted(s.take(size, size))
	}
	s.close(c, buffer)
	if len(c.stock[size]) == 0 {
		s.restock(c, size)
	}
	last := len(c.stock[size]) - 1
	if last < 0 {
		return region.Span{}
	}
	chunk := c.stock[size][last]
	c.stock[size] = c.stock[size][:last]
	if chunk.Words() == size {
		return s.promoted(chunk)
	}
	c.chunk = chunk
	*buffer, _ = chunk.Cut(chunk.Words() - region.MinChunk)
	return region.Span{}
}

func (s *Space) promoted(objects region.Span) region.Span {
	if s.black && !objects.Empty() {
		s.marks.Claim(objects)
		s.Promoted(objects)
	}
	return objects
}

// close keeps the rest of the buffer's chunk for an object of its exact size.
func (s *Space) close(c *cache, buffer *region.Span) {
	if c.chunk.Empty() {
		return
	}
	used, rest := c.chunk.Cut(region.Words(buffer.Start - c.chunk.Start))
	s.promoted(used)
	c.chunk, *buffer = region.Span{}, region.Span{}
	if size := rest.Words(); size < region.ExactSizes && len(c.stock[size]) < 2*stockChunks {
		c.stock[size] = append(c.stock[size], rest)
		return
	}
	s.Lock.Lock()
	defer s.Lock.Unlock()
	s.release(rest)
}

func (s *Space) restock(c *cache, size region.Words) {
	s.Lock.Lock()
	defer s.Lock.Unlock()
	for words := region.Words(0); words < s.buffer && len(c.stock[size]) < stockChunks; {
		chunk := s.take(size, max(s.buffer, size+region.MinChunk))
		if chunk.Empty() {
			break
		}
		c.stock[size], words = append(c.stock[size], chunk), words+chunk.Words()
	}
	if len(c.stock[size]) == 0 { // What it holds for other sizes may serve.
		s.unstock(c)
		if chunk := s.take(size, size); !chunk.Empty() {
			c.stock[size] = append(c.stock[size], chunk)
		}
	}
	s.world.Machine.Work(sched.FreeChunk, len(c.stock[size]))
}

func (s *Space) unstock(c *cache) {
	for size, chunks := range &c.stock {
		for _, chunk := range chunks {
			s.release(chunk)
		}
		c.stock[size] = chunks[:0]
	}
}

// Retire implements evacuate.Destination.
func (s *Space) Retire(worker int, buffer *region.Span) {
	c := &s.caches[worker]
	s.close(c, buffer)
	s.unstock(c)
}
