package stats

import (
	"container/heap"
	"iter"
	"time"
)

// Requests yields the start and end of each request that one mutator served,
// in order. It must be possible to range over it more than once.
type Requests = iter.Seq2[time.Duration, time.Duration]

type request struct{ start, end time.Duration }

// inStartOrder merges the mutators' requests, holding only a batch of each.
func inStartOrder(mutators []Requests) Requests {
	return func(yield func(start, end time.Duration) bool) {
		var queue cursors
		for _, requests := range mutators {
			next, stop := iter.Pull(batches(requests))
			defer stop()
			if batch, ok := next(); ok {
				queue = append(queue, &cursor{batch, next})
			}
		}
		heap.Init(&queue)
		for len(queue) > 0 {
			c := queue[0]
			if !yield(c.batch[0].start, c.batch[0].end) {
				return
			}
			if c.advance() {
				heap.Fix(&queue, 0)
			} else {
				heap.Pop(&queue)
			}
		}
	}
}

// batches spreads the cost of a coroutine switch over many requests. A batch
// is never empty, and is valid until the next.
func batches(requests Requests) iter.Seq[[]request] {
	return func(yield func([]request) bool) {
		batch := make([]request, 0, 512)
		for start, end := range requests {
			if batch = append(batch, request{start, end}); len(batch) == cap(batch) {
				if !yield(batch) {
					return
				}
				batch = batch[:0]
			}
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

type cursor struct {
	batch []request
	next  func() ([]request, bool)
}

func (c *cursor) advance() (more bool) {
	if c.batch = c.batch[1:]; len(c.batch) > 0 {
		return true
	}
	c.batch, more = c.next()
	return more
}

// cursors is a heap.Interface with the earliest request on top.
type cursors []*cursor

func (q cursors) Len() int           { return len(q) }
func (q cursors) Less(i, j int) bool { return q[i].batch[0].start < q[j].batch[0].start }
func (q cursors) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *cursors) Push(c any)        { *q = append(*q, c.(*cursor)) }
func (q *cursors) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
