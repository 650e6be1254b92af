package mutator

import (
	"encoding/binary"
	"iter"
	"time"
)

// requestChunk is the size in bytes of a piece of the log, which is never copied to grow.
const requestChunk = 256 << 10

// requestLog holds when each request ended, as varint differences: about two
// bytes a request, outside the arena.
type requestLog struct {
	first, last time.Duration
	full        [][]byte
	chunk       []byte
}

// BeginRequests says that m starts to serve requests, back to back.
func (m *Mutator) BeginRequests() {
	now := m.world.Machine.Now()
	m.requests = requestLog{first: now, last: now}
}

// Served records the end of a request, at the cost of one clock reading.
func (m *Mutator) Served() {
	l, now := &m.requests, m.world.Machine.Now()
	if cap(l.chunk)-len(l.chunk) < binary.MaxVarintLen64 {
		l.full, l.chunk = append(l.full, l.chunk), make([]byte, 0, requestChunk)
	}
	l.chunk = binary.AppendUvarint(l.chunk, uint64(now-l.last))
	l.last = now
}

// Requests yields the start and end of each request that m served. Call it after Run.
func (m *Mutator) Requests() iter.Seq2[time.Duration, time.Duration] {
	l := &m.requests
	chunks := append(l.full[:len(l.full):len(l.full)], l.chunk)
	return func(yield func(start, end time.Duration) bool) {
		start := l.first
		for _, chunk := range chunks {
			for len(chunk) > 0 {
				length, n := binary.Uvarint(chunk)
				end := start + time.Duration(length)
				if !yield(start, end) {
					return
				}
				start, chunk = end, chunk[n:]
			}
		}
	}
}
