package g1

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// cardTables is the table that mutators mark, and the one that the refiner sweeps.
type cardTables struct{ primary, refining remset.CardTable }

// stepWords is how much a concurrent walk covers between looks at the safepoint: some microseconds.
const stepWords = 32 * remset.CardWords

// refiner turns dirty cards into entries of remembered sets, to keep that out of pauses.
type refiner struct {
	heap     *heap
	pending  atomic.Int64 // About how many cards are dirty.
	limit    atomic.Int64 // How many a pause can afford.
	wake     *sched.Signal
	sweeping bool // The refining table may have marks.
	recorder recorder
}

func newRefiner(h *heap) *refiner {
	r := &refiner{heap: h, wake: h.world.Machine.NewSignal("dirty cards")}
	h.world.NewBackground("refinement thread", func(b *mutator.Background) {
		for b.Await(r.wake, sched.Forever, r.due) {
			r.round(b)
		}
	})
	return r
}

func (r *refiner) due() bool { return r.pending.Load() > r.limit.Load() }

func (r *refiner) add(cards int) {
	if r.pending.Add(int64(cards)); r.due() {
		r.wake.Notify()
	}
}

// round swaps the tables, and sweeps the one that it took once no mutator can be
// marking it. Without the handshake a late mark could be cleaned unseen:
//
//	mutator: card is dirty already, so no mark              store becomes visible
//	refiner:                                  clean, scan
func (r *refiner) round(b *mutator.Background) {
	h := r.heap
	r.pending.Store(0)
	tables := &cardTables{primary: h.cards.Load().refining, refining: h.cards.Load().primary}
	h.cards.Store(tables)
	b.Handshake(func(m *mutator.Mutator) { h.barrierOf(m).cards = tables.primary })

	r.sweeping = true
	cards := 0
	for i := 0; i < len(h.regions.all) && r.sweeping; i++ {
		source := &h.regions.all[i]
		for rest := source.Span; r.sweeping && source.isOld(); b.Yield("concurrent-refine") {
			run, _ := tables.refining.NextRun(region.Span{Start: rest.Start, End: max(rest.Start, source.Top())}).Cut(stepWords)
			if run.Empty() {
				break
			}
			cards += r.refine(source, run, tables)
			rest.Start = run.End
		}
	}
	r.sweeping = false
	h.world.Count(refinedCards, int64(cards))
}

// refine returns how many cards it scanned. Those that refer to young regions stay marked, in the primary table.
func (r *refiner) refine(source *heapRegion, run region.Span, tables *cardTables) (cards int) {
	source.walking.Lock()
	defer source.walking.Unlock()
	for c, end := remset.Cards(run); c < end; c++ {
		if tables.refining[c] == remset.Dirty {
			cards++
			if !r.recorder.scan(r.heap, region.Span{Start: c.Span().Start, End: min(c.Span().End, run.End)}) {
				tables.refining[c] = remset.Clean
				continue
			}
		}
		tables.refining[c], tables.primary[c] = remset.Clean, remset.Seen
	}
	r.recorder.flush(r.heap)
	r.heap.world.Machine.Work(sched.ScanCard, cards)
	return cards
}

// yield ends any round, in a pause, and leaves all marks in the primary table.
func (r *refiner) yield() {
	r.pending.Store(0)
	if !r.sweeping {
		return
	}
	r.sweeping = false
	tables := r.heap.cards.Load()
	first, end := remset.Cards(r.heap.world.Arena.Span)
	for c := tables.refining.Next(first, end); c < end; c = tables.refining.Next(c+1, end) {
		tables.refining[c], tables.primary[c] = remset.Clean, remset.Dirty
	}
}

func (h *heap) barrierOf(m *mutator.Mutator) *barrier {
	h.regions.lock.Lock()
	defer h.regions.lock.Unlock()
	return h.barriers[m.ID()]
}

// recorder gathers one thread's additions to remembered sets, to add them under few locks.
type recorder struct {
	scanner remset.Scanner[evacuate.Flag]
	cards   [][]remset.Card // For each region.
	touched []uint
	_       [64]byte
}

// scan notes the references from s into tracked regions, and reports whether any lead to young ones.
func (r *recorder) scan(h *heap, s region.Span) (young bool) {
	if r.cards == nil {
		r.cards = make([][]remset.Card, len(h.flags))
		r.scanner = remset.Scanner[evacuate.Flag]{Memory: h.world.Arena.Memory, Offsets: h.offsets, Grid: h.grid, Wanted: h.flags}
	}
	mem, from := h.world.Arena.Memory, h.grid.Index(s.Start)
	for _, slot := range r.scanner.Slots(s, h.liveFilter()) {
		to := h.grid.Index(mem.Slot(slot).Ref())
		if to == from || to >= uint(len(h.flags)) || h.flags[to] == 0 {
			continue
		}
		if h.flags[to]&evacuate.Young != 0 {
			young = true
		} else if card, noted := remset.CardOf(slot), r.cards[to]; len(noted) == 0 {
			r.cards[to], r.touched = append(noted, card), append(r.touched, to)
		} else if noted[len(noted)-1] != card {
			r.cards[to] = append(noted, card)
		}
	}
	return young
}

func (r *recorder) flush(h *heap) {
	for _, to := range r.touched {
		h.regions.all[to].remset.Add(r.cards[to])
		h.world.Machine.Work(sched.Remember, len(r.cards[to]))
		r.cards[to] = r.cards[to][:0]
	}
	r.touched = r.touched[:0]
}

// liveFilter keeps walks away from dead objects that have not been scrubbed.
func (h *heap) liveFilter() func(region.Ref) bool {
	if h.scrubbing {
		return h.isLive
	}
	return nil
}
