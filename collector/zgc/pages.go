package zgc

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// age is that of all objects in a page. Those between eden and old have survived some cycles.
type age uint8

const (
	free age = 0
	eden age = 1
	old  age = 17
)

func (a age) young() bool { return a != free && a != old }

// ageOf returns the age of r's page, or free if r is Nil.
func (h *heap) ageOf(r region.Ref) age {
	if i := h.grid.Index(r); i < uint(len(h.ages)) {
		return h.ages[i]
	}
	return free
}

const (
	// buffersPerPage bounds a mutator's buffer. Larger ones leave more unused at each pause.
	buffersPerPage = 4
	// One page in reserveShare, up to mostReserved, is kept for copies. Without them a
	// full heap would have relocate start compact pages in place, in the pause.
	reserveShare = 48
	mostReserved = 4
)

// page is a piece of the heap. It is small and holds many objects, or large and holds
// one, which never moves. A large page covers several entries, and the first stands for it.
type page struct {
	region.Bump
	index int
	large bool
	live  region.Words // As the last marking found.
}

// pages is the page table.
type pages struct {
	all     []page
	lock    *sched.Mutex
	lowest  int // No page below it is free.
	reserve int
	free    atomic.Int32
	old     atomic.Int32
	taken   atomic.Int64 // By mutators, ever.
}

func (p *pages) used() int { return len(p.all) - int(p.free.Load()) }

// available returns how many pages mutators may still take.
func (p *pages) available() int { return max(0, int(p.free.Load())-p.reserve) }

func (h *heap) initPages(count int) {
	p, machine := &h.pages, h.world.Machine
	p.all, p.lock, p.reserve = make([]page, count), machine.NewMutex("the page table"), min(count/reserveShare, mostReserved)
	p.free.Store(int32(count))
	for i := range p.all {
		p.all[i].index = i
	}
	for a := eden; a <= old; a++ {
		h.fillers[a].heap, h.fillers[a].age, h.fillers[a].lock = h, a, machine.NewMutex("a page that is being filled")
	}
}

func (h *heap) length(p *page) int { return h.grid.Count(p.Words()) }

func (h *heap) setAge(p *page, a age) {
	n := h.length(p)
	if h.ages[p.index] == old {
		h.pages.old.Add(int32(-n))
	}
	if a == old {
		h.pages.old.Add(int32(n))
	}
	for i := range n {
		h.ages[p.index+i] = a
	}
}

// take returns a page of n entries, or nil. Small pages come from the bottom of the
// heap and large ones from the top, which keeps the free ones together.
func (h *heap) take(a age, n int, large bool) *page {
	t := &h.pages
	t.lock.Lock()
	defer t.lock.Unlock()
	if a == eden && t.available() < n || t.free.Load() == 0 {
		return nil
	}
	first := len(t.all)
	if large {
		for run := 0; run < n; {
			if first--; first < 0 {
				return nil
			}
			if run++; h.ages[first] != free {
				run = 0
			}
		}
	} else {
		for h.ages[t.lowest] != free {
			t.lowest++
		}
		first = t.lowest
	}
	p := &t.all[first]
	p.Reset(h.grid.Region(first).Start.Extent(region.Words(n) * h.grid.Words()))
	p.large = large
	h.setAge(p, a)
	t.free.Add(int32(-n))
	if a == eden {
		h.pagesTaken(t.taken.Add(int64(n)), n)
	}
	return p
}

// release frees a page, and wakes stalled mutators.
func (h *heap) release(p *page) {
	h.forget(p)
	h.world.Check.Freed(p.Span)
	t := &h.pages
	t.lock.Lock()
	h.setAge(p, free)
	t.lowest = min(t.lowest, p.index)
	t.free.Add(int32(h.length(p)))
	t.lock.Unlock()
	h.demands.progress()
}

// forget drops the remembered slots of a page.
func (h *heap) forget(p *page) {
	if h.ages[p.index] == old {
		for i := range h.length(p) {
			h.remembered.clear(p.index + i)
		}
	}
}

// filler hands out the room in small pages of one age. It is a region.Source.
type filler struct {
	heap    *heap
	age     age
	lock    *sched.Mutex
	current atomic.Pointer[page]
	_       [64]byte
}

// Claim implements region.Source.
func (f *filler) Claim(least, most region.Words) region.Span {
	for {
		p := f.current.Load()
		if p != nil {
			if claim := p.Claim(least, most); !claim.Empty() {
				return claim
			}
		}
		if !f.replace(p) {
			return region.Span{}
		}
	}
}

func (f *filler) replace(full *page) bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.current.Load() != full {
		return true
	}
	p := f.heap.take(f.age, 1, false)
	if p != nil {
		f.current.Store(p)
	}
	return p != nil
}

// Unclaim implements region.Source.
func (f *filler) Unclaim(s region.Span) bool {
	p := f.current.Load()
	return p != nil && p.Unclaim(s)
}
