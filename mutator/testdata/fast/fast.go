// Package fast calls each fast path once, for the test of inlining.
package fast

import "github.com/gcrig/gcrig/mutator"

func Use(m *mutator.Mutator, c *mutator.Class, r mutator.Ref) mutator.Ref {
	m.Push(r)
	r = m.New(c)
	r = m.Load(r, 0)
	m.Store(r, 0, r)
	r = m.LoadAt(r, 1)
	m.StoreAt(r, 1, r)
	m.Poll()
	return m.Pop()
}
