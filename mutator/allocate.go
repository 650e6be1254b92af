package mutator

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Request describes an object that a mutator wants.
type Request struct {
	Shape  region.Shape
	Length int
	Words  region.Words
}

// Format makes the memory at r a blank object of the requested size, which a
// concurrent walk can step over. The mutator then clears it and gives it its shape.
func (req Request) Format(mem region.Memory, r Ref) Ref {
	mem.Format(r, req.Shape.Blank(), req.Length)
	return r
}

// OutOfMemory is the error of an allocation that no collection can satisfy. It
// ends the run unless Try catches it.
type OutOfMemory struct{ Reason string }

func (e *OutOfMemory) Error() string { return "out of memory: " + e.Reason }

// Try runs f, and returns the OutOfMemory that stopped it, if one did. The root
// stack is then as deep as it was.
func (m *Mutator) Try(f func()) (err error) {
	depth := m.depth
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		err, _ = cause.(error)
		if _, ok := errors.AsType[*OutOfMemory](err); !ok {
			panic(cause)
		}
		m.depth = depth
	}()
	f()
	return nil
}

// New allocates an instance with all fields zero. It is a safepoint.
func (m *Mutator) New(c *Class) Ref { return m.new(c, newSlow) }

func (m *Mutator) new(c *Class, slow func(*Mutator, *Class) Ref) (r Ref) {
	r = m.top
	if uint32(r+c.words) > atomic.LoadUint32(&m.limit) {
		return slow(m, c)
	}
	m.top += c.words
	m.mem.SetHeader(r, c.header)
	return r
}

//go:noinline
func newSlow(m *Mutator, c *Class) Ref {
	return m.allocateSlow(Request{Shape: c.Shape(), Words: region.Words(c.words)})
}

// NewInto allocates an instance, stores it in a field of holder, and returns it.
func (m *Mutator) NewInto(holder Root, f Field, c *Class) Ref {
	r := m.New(c)
	m.Store(holder.Get(), f, r)
	return r
}

func (m *Mutator) allocate(req Request) Ref {
	if uint64(m.top)+uint64(req.Words) > uint64(atomic.LoadUint32(&m.limit)) {
		return m.allocateSlow(req)
	}
	return m.bump(req)
}

func (m *Mutator) bump(req Request) Ref {
	r := m.top
	m.top = r.Plus(req.Words)
	m.mem.Format(r, req.Shape, req.Length)
	return r
}

// zeroWords is how much of a buffer is cleared at a time. The next piece is then prefetched,
// so it arrives while the mutator works. Less would take more slow paths.
const zeroWords = 512

func (m *Mutator) allocateSlow(req Request) Ref {
	machine, b := m.world.Machine, &m.buffer
	machine.Work(sched.Allocate, 1)
	m.Poll()
	if room := region.Words(b.End - m.top); req.Words <= min(room, chunkWords) {
		if end := m.top.Plus(req.Words); end > b.zeroed {
			chunk, rest := region.Span{Start: b.zeroed, End: b.End}.Cut(max(zeroWords, region.Words(end-b.zeroed)))
			if m.zero(chunk); !rest.Empty() {
				m.mem.PrefetchAround([]Ref{rest.Start}, 0, min(zeroWords, rest.Words())-1)
			}
			b.zeroed = chunk.End
			m.account()
		}
		m.openBuffer()
		return m.bump(req)
	}

	var r Ref
	if req.Words <= region.Words(b.End-m.top) {
		r = m.carve(req)
	} else if r = m.world.collector.Allocate(m, req); r == Nil {
		panic(&OutOfMemory{fmt.Sprintf("no room for an object of %d bytes in a heap of %v", req.Words.Bytes(), m.world.Arena.Capacity())})
	} else if !b.Contains(r) {
		b.allocated.Add(int64(req.Words))
	}
	return m.initialise(r, req)
}

// initialise clears the blank object r, polling between chunks, and gives it its shape.
func (m *Mutator) initialise(r Ref, req Request) Ref {
	done := region.Words(1)
	if req.Shape.IsArray() {
		*m.mem.Int(r, firstElement), done = 0, 2
	}
	for {
		chunk, rest := r.Plus(done).Extent(req.Words - done).Cut(chunkWords)
		m.zero(chunk)
		if done += chunk.Words(); rest.Empty() {
			m.mem.SetShape(r, req.Shape)
			return r
		}
		m.Push(r)
		m.world.Machine.Point("array part cleared")
		m.Poll()
		r = m.Pop()
	}
}

func (m *Mutator) zero(s region.Span) {
	m.mem.Zero(s)
	m.world.Machine.Work(sched.ZeroWord, int(s.Words()))
}

// openBuffer lets the fast path use the zeroed part of the buffer. It tests armed
// after it sets the limit, or it could undo a request to stop:
//
//	mutator:   not armed                     limit = zeroed
//	requester:            armed, limit = 0
func (m *Mutator) openBuffer() {
	if m.trapped {
		return
	}
	atomic.StoreUint32(&m.limit, uint32(m.buffer.zeroed))
	if atomic.LoadUint32(&m.armed) != 0 {
		atomic.StoreUint32(&m.limit, 0)
	}
}
