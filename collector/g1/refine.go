package g1

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// cardTables is the table that mutators mark, and the one that the refiner sweeps.
type cardTables struct{ primary, refining remset.CardTable }

// stepWords is how much a concurrent walk covers between looks at the safepoint: some microseconds.
const stepWords = 32 * remset.CardWords

// refineWords is the same for the refiner, which skips most cards.
const refineWords = 4 * stepWords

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
			first, end := remset.Cards(region.Span{Start: rest.Start, End: max(rest.Start, source.Top())})
			if first = tables.refining.Next(first, end); first == end || rest.Start >= source.Top() {
				break
			}
			var piece region.Span
			piece, rest = region.Span{Start: first.Span().Start, End: source.End}.Cut(refineWords)
			cards += r.refine(source, piece, tables)
		}
	}
	r.sweeping = false
	h.world.Count(refinedCards, int64(cards))
}

// refine returns how many cards it scanned. Those that refer to young regions stay marked, in the primary table.
func (r *refiner) refine(source *heapRegion, piece region.Span, tables *cardTables) int {
	h, scanner := r.heap, &r.recorder.scanner
	r.recorder.prepare(h)
	scanner.Cards = scanner.Cards[:0]
	for c, end := remset.Cards(piece); c < end; c++ {
		switch tables.refining[c] {
		case remset.Dirty:
			scanner.Cards = append(scanner.Cards, c)
		case remset.Seen:
			tables.primary[c] = remset.Seen
		}
	}
	tables.refining.Set(piece, remset.Clean)
	source.walking.Lock()
	defer source.walking.Unlock()
	scanner.Scan(source.Top(), h.liveFilter(), func(slots []region.Addr) { r.recorder.note(h, slots, tables.primary) })
	r.recorder.flush(h)
	h.world.Machine.Work(sched.ScanCard, len(scanner.Cards))
	return len(scanner.Cards)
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
