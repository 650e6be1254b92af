package cms

import (
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// updatesInvariant is the paper's: while marking runs, each card that has been
// written and not rescanned since is dirty, or has its bit in the mod-union table.
// Marking may leave a marked object unscanned, so it is checked once that has finished.
const updatesInvariant = "cards or the mod-union table cover black-to-white references"

func (h *heap) covered(e mutator.Edge) bool {
	card := remset.CardOf(e.Slot)
	return h.state != marking || !h.marker.Done() || !h.old.Contains(e.Holder) || h.marker.White(e.Holder) ||
		!h.marker.White(e.Target) || h.Cards[card] == remset.Dirty || h.modUnion.Has(card)
}

// saveDirtyCards keeps what the young collection is about to clean.
func (h *heap) saveDirtyCards() {
	if h.state != marking || h.world.Fault == NoModUnion {
		return
	}
	first, end := remset.Cards(h.old.Span)
	for c := h.Cards.NextDirty(first, end); c < end; c = h.Cards.NextDirty(c+1, end) {
		h.modUnion.Add(c)
	}
	h.world.Machine.Work(sched.TableWord, int(end-first)/8)
}

// rescan greys what the marked objects on a worker's list of cards refer to. The
// others will be scanned if they are marked. It returns the number of cards.
func (h *heap) rescan(worker int) int {
	scanner := &h.scanners[worker]
	scanner.Scan(h.old.End, h.marked, h.marker.Worker(worker).GreySlots)
	cards := len(scanner.Cards)
	scanner.Cards = scanner.Cards[:0]
	h.world.Machine.Work(sched.ScanCard, cards)
	return cards
}

// rescanModUnion deals with the cards of s that are in the mod-union table.
func (h *heap) rescanModUnion(worker int, s region.Span) (cards int) {
	first, end := remset.Cards(s)
	for c := h.modUnion.Next(first, end); c < end; c = h.modUnion.Next(c+1, end) {
		h.scanners[worker].Cards = append(h.scanners[worker].Cards, c)
	}
	h.modUnion.Remove(first, end)
	return h.rescan(worker)
}

// rescanDirty deals with the dirty cards of s. It cleans a card before it scans it,
// or a store between the two would be lost:
//
//	precleaner: scan the card                   clean it
//	mutator:                  store, dirty it
func (h *heap) rescanDirty(worker int, s region.Span) (cards int) {
	first, end := remset.Cards(s)
	for c := h.Cards.NextDirty(first, end); c < end; c = h.Cards.NextDirty(c+1, end) {
		h.Cards[c], h.scanners[worker].Cards = remset.Seen, append(h.scanners[worker].Cards, c)
	}
	region.Fence()
	cleaned := h.scanners[worker].Cards
	if cards = h.rescan(worker); cards > 0 {
		h.world.Machine.Point("card scanned")
	}
	if h.world.Fault == CleanAfterScan {
		for _, c := range cleaned {
			h.Cards[c] = remset.Seen
		}
	}
	return cards
}

func (h *heap) rescanAllCards() mutator.Work {
	stripes := h.old.AppendPieces(nil, evacuate.StripeWords)
	work := make([]mutator.Work, len(stripes))
	h.parallel.Each(len(stripes), func(worker, i int) {
		first, end := remset.Cards(stripes[i])
		for c := h.Cards.NextDirty(first, end); c < end; c = h.Cards.NextDirty(c+1, end) {
			h.Cards[c] = remset.Seen
			h.modUnion.Add(c)
		}
		work[i].Cards = int64(h.rescanModUnion(worker, stripes[i]))
	})
	return mutator.Total(work)
}
