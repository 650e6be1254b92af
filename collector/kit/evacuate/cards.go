package evacuate

import (
	"slices"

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
		marked, merged := e.hull(0), e.hull(^Condemned)
		for _, w := range e.workers {
			w.marked.Hull, w.merged.Hull = marked, merged
		}
		e.gang.Each(len(pieces), func(i, piece int) { e.workers[i].scanCards(pieces[piece], live) })
		for _, w := range e.workers {
			work.Add(w.work)
			w.work = mutator.Work{}
		}
		return work
	})
}

// hull returns the span from the first to the last region with a flag that is not ignored.
func (e *Evacuator) hull(ignored Flag) region.Span {
	first, last := slices.IndexFunc(e.Flags, func(f Flag) bool { return f&^ignored != 0 }), len(e.Flags)-1
	if first < 0 {
		return region.Span{}
	}
	for e.Flags[last]&^ignored == 0 {
		last--
	}
	return region.Span{Start: e.Grid.Region(first).Start, End: e.Grid.Region(last).End}
}

func (w *worker) scanCards(piece region.Span, live func(region.Ref) bool) {
	machine := w.e.world.Machine
	machine.Work(sched.TableWord, int(piece.Words()/remset.CardWords/8))
	w.marked.Cards, w.merged.Cards = w.cards.TakeMarked(w.marked.Cards[:0], w.merged.Cards[:0], piece)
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
