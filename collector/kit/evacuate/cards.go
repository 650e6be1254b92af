package evacuate

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// StripeWords is a good size for the pieces that ScanCards shares out: 2048 cards.
const StripeWords = 2048 * remset.CardWords

// ScanCards cleans the marked cards of the pieces, which start cards, and treats
// their slots as roots. Cards that are still needed are marked again as copying
// goes on. live, if not nil, says which objects count.
func (e *Evacuator) ScanCards(pieces []region.Span, live func(region.Ref) bool) mutator.Phase {
	return e.world.Phase("scan-cards", func() (work mutator.Work) {
		ignored := Flag(0)
		if e.KeepMarks {
			ignored = ^(Condemned | Unreached)
		}
		marked, merged := e.sieve(ignored), e.sieve(^Condemned)
		for _, w := range e.workers {
			w.marked.Ignored, w.marked.Sieve, w.merged.Sieve = ignored, marked, merged
		}
		e.gang.Each(len(pieces), func(i, piece int) { e.workers[i].scanCards(pieces[piece], live) })
		for _, w := range e.workers {
			work.Add(w.work)
			w.work = mutator.Work{}
		}
		return work
	})
}

// sieve returns the regions with a flag that is not ignored.
func (e *Evacuator) sieve(ignored Flag) region.Sieve {
	sieve := region.NewSieve(e.world.Arena)
	for i, flags := range e.Flags {
		if flags&^ignored != 0 {
			sieve.Add(e.Grid.Region(i))
		}
	}
	return sieve
}

func (w *worker) scanCards(piece region.Span, live func(region.Ref) bool) {
	machine := w.e.world.Machine
	machine.Work(sched.TableWord, int(piece.Words()/remset.CardWords/8))
	w.marked.Cards, w.merged.Cards = w.cards.TakeMarked(w.marked.Cards[:0], w.merged.Cards[:0], piece)
	if w.e.KeepMarks {
		for _, c := range w.marked.Cards {
			w.cards[c] = remset.Dirty
		}
	}
	visit := func(slots []region.Addr) {
		w.Reserve(len(slots))
		for _, slot := range slots {
			w.visit(slot, oldHolder)
		}
	}
	w.marked.Scan(piece.End, live, visit)
	w.merged.Scan(piece.End, live, visit)
	cards := len(w.marked.Cards) + len(w.merged.Cards)
	w.work.Cards += int64(cards)
	machine.Work(sched.ScanCard, cards)
}
