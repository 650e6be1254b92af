package mutator

import (
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/gcrig/gcrig/sched"
)

// requestChunk is the size in bytes of a piece of the log, which is never copied to grow.
const requestChunk = 256 << 10

// requestLog holds when each request ended, as varint differences: about two
// bytes a request, outside the arena.
type requestLog struct {
	first, last time.Duration
	full        [][]byte
	chunk       []byte

	// In an open loop, request k is due at first + k·interval.
	interval float64 // Nanoseconds; 0 in a closed loop.
	begun    int64
	idle     *sched.Signal
}

func (l *requestLog) due(k int64) time.Duration {
	return l.first + time.Duration(float64(k)*l.interval)
}

// BeginRequests says that m starts to serve requests: back to back if rate is 0,
// and otherwise in an open loop, in which rate of them fall due each second
// whether or not m keeps up. Each lasts from AwaitRequest to Served.
func (m *Mutator) BeginRequests(rate float64) {
	l := requestLog{chunk: make([]byte, 0, requestChunk)}
	if rate > 0 {
		l.interval, l.idle = float64(time.Second)/rate, m.world.Machine.NewSignal("the next request")
	}
	l.first = m.world.Machine.Now()
	l.last = l.first
	m.requests = l
}

// OpenLoop reports whether m's requests come at a set rate.
func (m *Mutator) OpenLoop() bool { return m.requests.interval > 0 }

// AwaitRequest returns when the next request is due. It is a safepoint.
func (m *Mutator) AwaitRequest() {
	if m.OpenLoop() {
		m.awaitRequest()
	}
}

func (m *Mutator) awaitRequest() {
	l := &m.requests
	due := l.due(l.begun)
	if l.begun++; due > l.last {
		m.Block(func() { l.idle.IdleUntil(due) })
	}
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

// Requests yields the start and end of each request that m served. In an open
// loop its start is when it was due. Call it after Run.
func (m *Mutator) Requests() iter.Seq2[time.Duration, time.Duration] {
	l := &m.requests
	chunks := append(slices.Clone(l.full), l.chunk)
	return func(yield func(start, end time.Duration) bool) {
		start, served := l.first, int64(0)
		for _, chunk := range chunks {
			for len(chunk) > 0 {
				length, n := binary.Uvarint(chunk)
				end := start + time.Duration(length)
				if m.OpenLoop() {
					start = l.due(served)
				}
				if !yield(start, end) {
					return
				}
				start, served, chunk = end, served+1, chunk[n:]
			}
		}
	}
}
