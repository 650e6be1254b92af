package g1

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

type kind uint32

const (
	free kind = iota
	eden
	survivor
	old
	humongous
	kinds
)

func (k kind) String() string { return [...]string{"free", "eden", "survivor", "old", "humongous"}[k] }

type heapRegion struct {
	region.Bump
	index    int
	state    atomic.Uint32 // Its kind.
	object   region.Ref    // The humongous object that it holds or continues.
	edenEnd  region.Ref    // Of the run of eden regions from here up.
	live     region.Words  // At the last remark.
	remset   *remset.CardSet
	complete bool         // The remembered set covers every reference from another old region.
	popular  bool         // It holds popular objects, so it is never a candidate.
	walking  *sched.Mutex // Keeps the scrubber from merging blocks under the refiner.
}

func (r *heapRegion) kind() kind { return kind(r.state.Load()) }

func (r *heapRegion) isOld() bool { return r.kind() >= old }

// regions hands out young regions from the top of the heap and old ones from the
// bottom, which leaves long free runs for humongous objects.
type regions struct {
	all       []heapRegion
	lock      *sched.Mutex
	count     [kinds]atomic.Int32
	low, high int // No free region lies outside these.
}

func (h *heap) initRegions(count int) {
	machine := h.world.Machine
	h.regions.all, h.regions.lock, h.regions.high = make([]heapRegion, count), machine.NewMutex("the free regions"), count-1
	h.regions.count[free].Store(int32(count))
	for i := range h.regions.all {
		r := &h.regions.all[i]
		r.Reset(h.grid.Region(i))
		r.index, r.remset, r.walking = i, remset.NewCardSet(machine, h.world.Arena), machine.NewMutex("a region's blocks")
	}
	h.eden, h.survivor, h.old = &filler{heap: h, kind: eden}, &filler{heap: h, kind: survivor}, &filler{heap: h, kind: old, limit: count}
	h.popular = &filler{heap: h, kind: old, limit: count}
}

func (h *heap) regionOf(r region.Ref) *heapRegion { return &h.regions.all[h.grid.Index(r)] }

func (h *heap) count(k kind) int { return int(h.regions.count[k].Load()) }

// humongousWords is the size of the largest object that is not humongous.
func (h *heap) humongousWords() region.Words { return h.grid.Words() / 2 }

func (h *heap) edenWords() region.Words { return region.Words(h.eden.limit) * h.grid.Words() }

// become changes a region's kind, and drops its remembered set.
func (h *heap) become(r *heapRegion, k kind) {
	h.regions.count[r.kind()].Add(-1)
	h.regions.count[k].Add(1)
	h.untrack(r)
	r.popular = false
	if k == eden || k == survivor {
		h.flags[r.index] = evacuate.Young
	}
	r.state.Store(uint32(k))
}

func (h *heap) track(r *heapRegion) { h.flags[r.index] |= evacuate.Tracked }

func (h *heap) untrack(r *heapRegion) {
	h.flags[r.index], r.complete = 0, false
	r.remset.Clear()
}

// release frees a region, in a pause. Its TAMS goes too, so that marking drops any reference into it that it still holds.
func (h *heap) release(r *heapRegion) {
	h.world.Check.Freed(r.Used())
	if r.isOld() {
		tables := h.cards.Load()
		tables.primary.Set(r.Span, remset.Clean)
		tables.refining.Set(r.Span, remset.Clean)
		if h.cycles.Active() {
			h.marker.Clear(r.Span)
		}
	}
	if h.world.Fault != StaleSnapshot {
		h.marker.Limits[r.index] = region.Nil
	}
	r.SetTop(r.Start)
	h.become(r, free)
	h.old.forget(r)
	h.popular.forget(r)
	h.regions.low, h.regions.high = min(h.regions.low, r.index), max(h.regions.high, r.index)
}

// takeFree needs the lock.
func (s *regions) takeFree(k kind) *heapRegion {
	for s.low <= s.high {
		i := s.high
		if k == old {
			i = s.low
			s.low++
		} else {
			s.high--
		}
		if s.all[i].kind() == free {
			return &s.all[i]
		}
	}
	return nil
}

// filler is a region.Source that fills one region of a kind after another, up to a limit.
type filler struct {
	heap    *heap
	kind    kind
	current atomic.Pointer[heapRegion]
	taken   []*heapRegion // Since the last reset, in order.
	limit   int
}

func (f *filler) Claim(least, most region.Words) region.Span {
	for {
		r := f.current.Load()
		if r != nil {
			if claim := r.Claim(least, most); !claim.Empty() {
				return claim
			}
		}
		if !f.replace(r) {
			return region.Span{}
		}
	}
}

func (f *filler) Unclaim(s region.Span) bool { return f.heap.regionOf(s.Start).Unclaim(s) }

func (f *filler) replace(full *heapRegion) bool {
	h := f.heap
	h.regions.lock.Lock()
	defer h.regions.lock.Unlock()
	if f.current.Load() != full {
		return true
	}
	if len(f.taken) >= f.limit {
		return false
	}
	r := h.regions.takeFree(f.kind)
	if r == nil {
		return false
	}
	r.edenEnd = r.End
	if above := h.regions.all[r.index+1:]; len(above) > 0 && above[0].kind() == eden {
		r.edenEnd = above[0].edenEnd
	}
	h.become(r, f.kind)
	f.taken = append(f.taken, r)
	f.current.Store(r)
	return true
}

// forget stops filling r.
func (f *filler) forget(r *heapRegion) { f.current.CompareAndSwap(r, nil) }

func (f *filler) reset() {
	f.current.Store(nil)
	f.taken = f.taken[:0]
}

// allocateInEden also lets m store into that run of eden regions with no barrier.
// No card is needed there, and no object there is in a marking's snapshot.
func (h *heap) allocateInEden(m *mutator.Mutator, req mutator.Request) region.Ref {
	r := m.AllocateFrom(h.eden, req)
	if r != region.Nil {
		home := h.regionOf(r)
		m.AllowPlainStores(region.Span{Start: home.Start, End: home.edenEnd})
	}
	return r
}

// allocateHumongous gives an object the lowest run of free regions that holds it.
func (h *heap) allocateHumongous(req mutator.Request) region.Ref {
	h.regions.lock.Lock()
	defer h.regions.lock.Unlock()
	needed, run := h.grid.Count(req.Words), 0
	for i := h.regions.low; i <= h.regions.high; i++ {
		if run++; h.regions.all[i].kind() != free {
			run = 0
		}
		if run < needed {
			continue
		}
		first := &h.regions.all[i+1-needed]
		object := req.Format(h.world.Arena.Memory, first.Start).Extent(req.Words)
		h.offsets.Record(object)
		for r := range h.spanned(object.Start) {
			r.object = object.Start
			r.SetTop(min(r.End, object.End))
			h.become(r, humongous)
		}
		if first.complete = !req.Shape.HasRefs(); first.complete {
			h.track(first)
		}
		return object.Start
	}
	return region.Nil
}

// spanned yields the regions of a humongous object.
func (h *heap) spanned(object region.Ref) func(func(*heapRegion) bool) {
	first := int(h.grid.Index(object))
	end := first + h.grid.Count(h.world.Arena.Size(object))
	return func(yield func(*heapRegion) bool) {
		for i := first; i < end && yield(&h.regions.all[i]); i++ {
			continue
		}
	}
}

func (r *heapRegion) startsHumongous() bool { return r.kind() == humongous && r.object == r.Start }

func (h *heap) releaseHumongous(object region.Ref) {
	for r := range h.spanned(object) {
		h.release(r)
	}
}
