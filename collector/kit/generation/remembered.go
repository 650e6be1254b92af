package generation

import (
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// rememberedSet finds the references from old objects to young ones.
type rememberedSet interface {
	newBarrier() mutator.Barrier
	// scan makes them roots of the evacuation that has begun.
	scan()
	// scavenged follows that evacuation. The old space has grown by promoted.
	scavenged(promoted region.Span)
	// forget precedes a compaction.
	forget()
	// suspect says that any object in s may refer to a young one.
	suspect(s region.Span)
	// bytes returns the memory that it holds outside the side tables.
	bytes() region.Bytes
}

// CardsInvariant is what the write barrier and the evacuator keep between them.
const CardsInvariant = "cards cover old-to-young references"

// cardSet is the card table. The evacuator marks again the cards that are still needed.
type cardSet struct {
	heap    *Heap
	stripes []region.Span
}

func newCardSet(h *Heap) *cardSet {
	h.Cards = remset.NewCardTable(h.world.Arena)
	h.world.Check.Require(CardsInvariant, func(e mutator.Edge) bool { return !h.oldToYoung(e) || h.Cards.Marked(e.Slot) })
	return &cardSet{heap: h}
}

func (h *Heap) oldToYoung(e mutator.Edge) bool {
	return h.Layout.Old.Contains(e.Holder) && h.Young().Contains(e.Target)
}

func (c *cardSet) scan() {
	c.stripes = c.heap.Old.Walkable().AppendPieces(c.stripes[:0], evacuate.StripeWords)
	c.heap.evacuator.ScanCards(c.stripes, nil)
}

func (c *cardSet) scavenged(region.Span) {}
func (c *cardSet) forget()               { c.heap.Cards.Set(c.heap.Layout.Old, remset.Clean) }
func (c *cardSet) suspect(s region.Span) { c.heap.Cards.Set(s, remset.Seen) }
func (c *cardSet) bytes() region.Bytes   { return 0 }
