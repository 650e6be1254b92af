package evacuate

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// StripeWords is a good size for the pieces that ScanCards shares out: 2048 cards.
const StripeWords = 2048 * remset.CardWords

// runWords is the most that is walked at once, so that its slots are still cached when they are visited.
const runWords = 16 * remset.CardWords

// ScanCards cleans the marked cards of the pieces, which start cards, and treats
// their slots as roots. Cards that are still needed are marked again as copying
// goes on. live, if not nil, says which objects count.
func (e *Evacuator) ScanCards(pieces []region.Span, live func(region.Ref) bool) mutator.Phase {
	return e.world.Phase("scan-cards", func() (work mutator.Work) {
		e.gang.Each(len(pieces), func(i, piece int) { e.workers[i].scanCards(pieces[piece], live) })
		for _, w := range e.workers {
			work.Add(w.work)
			w.work = mutator.Work{}
		}
		return work
	})
}

func (w *worker) scanCards(piece region.Span, live func(region.Ref) bool) {
	machine, cards := w.e.world.Machine, 0
	machine.Work(sched.TableWord, int(piece.Words()/remset.CardWords/8))
	for run := w.cards.NextRun(piece); !run.Empty(); run = w.cards.NextRun(piece) {
		piece.Start = run.End
		w.cards.Set(run, remset.Clean)
		cards += int((run.Words() + remset.CardWords - 1) / remset.CardWords)
		for !run.Empty() {
			var part region.Span
			part, run = run.Cut(runWords)
			w.slots = w.offsets.AppendSlots(w.slots[:0], w.mem, part, live)
			for _, slot := range w.slots {
				w.visit(slot, region.Nil, oldHolder)
			}
		}
	}
	w.work.Cards += int64(cards)
	machine.Work(sched.ScanCard, cards)
}
