package remset

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Queue carries references from barriers to a concurrent marker, a buffer at a time.
type Queue struct {
	lock        *sched.Mutex
	size        int
	full, spare [][]region.Ref
	logs        []*Log
}

// NewQueue returns a queue whose buffers hold size references.
func NewQueue(machine *sched.Machine, size int) *Queue {
	return &Queue{lock: machine.NewMutex("the marking queue"), size: size}
}

// Log is one mutator's end of a Queue.
type Log struct {
	queue  *Queue
	buffer []region.Ref
}

// NewLog adds a mutator to q.
func (q *Queue) NewLog() *Log {
	l := &Log{q, make([]region.Ref, 0, q.size)}
	q.lock.Lock()
	defer q.lock.Unlock()
	q.logs = append(q.logs, l)
	return l
}

// Add logs r.
func (l *Log) Add(r region.Ref) {
	if l.buffer = append(l.buffer, r); len(l.buffer) == cap(l.buffer) {
		l.Flush()
	}
}

// Flush hands over what has been logged.
func (l *Log) Flush() {
	if len(l.buffer) == 0 {
		return
	}
	q := l.queue
	q.lock.Lock()
	defer q.lock.Unlock()
	q.full = append(q.full, l.buffer)
	if last := len(q.spare) - 1; last >= 0 {
		l.buffer, q.spare = q.spare[last], q.spare[:last]
	} else {
		l.buffer = make([]region.Ref, 0, q.size)
	}
}

// flushAll flushes every log. The world must be stopped.
func (q *Queue) flushAll() {
	for _, l := range q.logs {
		l.Flush()
	}
}

// Take visits the references of one buffer, and reports whether there was one.
func (q *Queue) Take(visit func(region.Ref)) bool {
	q.lock.Lock()
	last := len(q.full) - 1
	if last < 0 {
		q.lock.Unlock()
		return false
	}
	buffer := q.full[last]
	q.full = q.full[:last]
	q.lock.Unlock()

	for _, r := range buffer {
		visit(r)
	}
	q.lock.Lock()
	defer q.lock.Unlock()
	q.spare = append(q.spare, buffer[:0])
	return true
}

// Drain flushes every log and visits all references. The world must be stopped.
func (q *Queue) Drain(visit func(region.Ref)) {
	q.flushAll()
	for q.Take(visit) {
		continue
	}
}
