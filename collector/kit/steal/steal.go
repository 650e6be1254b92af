// Package steal balances a trace among workers, after Endo, Taura and Yonezawa
// (SC 1997). A worker pushes and pops with no synchronisation. Between batches, if
// another is idle, it moves the older half of its tasks to a shelf, where they can be stolen.
package steal

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Task is a piece of work. The tracer says what it means.
type Task uint64

// FetchBatch is how many far tasks are prefetched together: about as many misses as a core keeps in flight.
const FetchBatch = 32

// mostShelved bounds one theft: about a millisecond of work.
const mostShelved = 16 << 10

// mostReach is four cache lines.
const mostReach = 32

// Reach returns how many words on each side of a far object are worth prefetching,
// given that a batch got through so many words from so many far tasks. Objects that
// were allocated together tend to be reached together.
func Reach(old, words region.Words, far int) region.Words {
	if far == 0 {
		return old
	}
	return (old + min(mostReach, words/region.Words(far))) / 2
}

// Stack is one worker's tasks.
type Stack struct {
	// Near tasks lead to memory that is probably cached. They go first, depth-first,
	// so that objects which were allocated together are visited together.
	Near []Task
	// Far tasks wait to be prefetched in a batch.
	Far []Task

	pool    *Pool
	index   int
	resting bool     // It is counted as idle.
	_       [64]byte // Thieves read what follows.
	lock    *sched.Mutex
	shelf   []Task
	stocked atomic.Bool
	_       [64]byte
}

// Pool is the stacks of one tracer.
type Pool struct {
	stacks  []*Stack
	active  int32
	changed *sched.Signal
	idle    atomic.Int32
	shelves atomic.Int32 // That are stocked.
	halted  atomic.Bool
}

// NewPool returns n empty stacks.
func NewPool(machine *sched.Machine, n int) *Pool {
	p := &Pool{changed: machine.NewSignal("work to steal")}
	for i := range n {
		p.stacks = append(p.stacks, &Stack{pool: p, index: i, lock: machine.NewMutex("a shelf")})
	}
	return p
}

// Stack returns a worker's stack.
func (p *Pool) Stack(worker int) *Stack { return p.stacks[worker] }

// Run has each worker of gang call drain, which loops while its stack's More is true.
func (p *Pool) Run(gang *sched.Gang, drain func(worker int)) {
	first := p.stacks[0]
	for _, s := range p.stacks[gang.Size():] {
		first.Far = append(append(first.Far, s.Far...), s.Near...)
		s.Near, s.Far = s.Near[:0], s.Far[:0]
	}
	p.active = int32(gang.Size())
	p.idle.Store(0)
	p.halted.Store(false)
	run := gang.Offer
	for _, s := range p.stacks[1:gang.Size()] { // One with no tasks starts idle, so nothing waits for it to wake.
		if s.resting = s.Len() == 0; s.resting {
			p.idle.Add(1)
		} else {
			run = gang.Run
		}
	}
	first.resting = false
	run(drain)
	for _, s := range p.stacks {
		s.take(s)
	}
}

// Halt makes More false for every worker. The tasks wait for the next Run.
func (p *Pool) Halt() {
	p.halted.Store(true)
	p.changed.Notify()
}

// Empty reports whether no task is left. No worker may be running.
func (p *Pool) Empty() bool {
	for _, s := range p.stacks {
		if s.Len() > 0 {
			return false
		}
	}
	return true
}

// Clear drops all tasks. No worker may be running.
func (p *Pool) Clear() {
	for _, s := range p.stacks {
		s.Near, s.Far = s.Near[:0], s.Far[:0]
	}
}

// Len returns the number of private tasks.
func (s *Stack) Len() int { return len(s.Near) + len(s.Far) }

// Reserve makes room for n more far tasks. It doubles, where append would leave
// four times the stack's size as garbage on Go's heap.
func (s *Stack) Reserve(n int) {
	if cap(s.Far)-len(s.Far) < n {
		s.Far = append(make([]Task, 0, 2*(len(s.Far)+n)), s.Far...)
	}
}

// Fetch moves a batch of far tasks to the empty near stack, for the caller to prefetch.
func (s *Stack) Fetch() []Task {
	rest := max(0, len(s.Far)-FetchBatch)
	s.Near, s.Far = append(s.Near, s.Far[rest:]...), s.Far[:rest]
	return s.Near
}

// Alone reports whether no other worker can act before this one next calls More,
// so that it needs no atomic instructions until then. It reads the shelves first,
// since a thief stops being idle before it empties one.
func (s *Stack) Alone() bool {
	p := s.pool
	return p.shelves.Load() == 0 && p.idle.Load() == p.active-1
}

// More shares tasks if another worker is idle, or finds some if this one is. It
// is false when every worker has run out, or the pool is halted.
func (s *Stack) More() bool {
	p := s.pool
	if p.halted.Load() {
		return false
	}
	if s.Len() == 0 {
		return s.steal()
	}
	s.Reserve(len(s.Far) / 16)
	if s.Len() > 1 && p.idle.Load() > 0 && !s.stocked.Load() {
		s.shelve()
	}
	return true
}

func (s *Stack) shelve() {
	from := &s.Far
	if len(s.Far) == 0 {
		from = &s.Near
	}
	s.lock.Lock()
	half := min((len(*from)+1)/2, mostShelved)
	s.shelf = append(s.shelf, (*from)[:half]...)
	rest := len(*from) - half // The newest fill the gap, so that this takes no longer than the copy above.
	copy((*from)[:min(half, rest)], (*from)[max(half, rest):])
	*from = (*from)[:rest]
	s.stocked.Store(true)
	s.pool.shelves.Add(1)
	s.lock.Unlock()
	s.pool.changed.Notify()
}

func (s *Stack) take(victim *Stack) bool {
	if !victim.stocked.Load() {
		return false
	}
	victim.lock.Lock()
	defer victim.lock.Unlock()
	if !victim.stocked.Load() {
		return false
	}
	s.Reserve(len(victim.shelf))
	s.Far, victim.shelf = append(s.Far, victim.shelf...), victim.shelf[:0]
	victim.stocked.Store(false)
	s.pool.shelves.Add(-1)
	return true
}

// steal looks at its own shelf first, so when all workers are idle all shelves are empty.
func (s *Stack) steal() bool {
	p := s.pool
	over := func() bool { return p.idle.Load() == p.active || p.halted.Load() }
	for {
		if s.resting {
			if p.changed.Await(func() bool { return p.shelves.Load() > 0 || over() }); over() {
				return false
			}
			s.resting = false
			p.idle.Add(-1)
		}
		for i := range int(p.active) {
			if s.take(p.stacks[(s.index+i)%int(p.active)]) {
				return true
			}
		}
		if s.resting = true; p.idle.Add(1) == p.active {
			p.changed.Notify()
			return false
		}
	}
}
