package zgc

import "github.com/gcrig/gcrig/region"

const placeBits = 1<<region.ColourShift - 1

// place returns where a slot's object was when the slot was written.
func place(s region.Slot) region.Ref { return region.Ref(s & placeBits) }

// colours gives each of the three colours its part. A slot's colour says when it was
// written, and so which forwarding tables can have moved its object since: those
// that were installed as that colour stopped being good.
//
// A colour can be good again once a marking has remapped all its stale slots. A minor
// marking sees no slot between old objects, so the colour that a major cycle left
// stale rests until the next major cycle, and minor cycles alternate the other two.
// With one generation the same rotation gives HotSpot's Marked0, Marked1 and Remapped.
//
// A slot with no colour is always good. It is nil, or refers to an old object outside
// a major marking, so minor cycles send no load of it to the barrier.
type colours struct {
	good, next, resting region.Slot
	// everywhere says that references to old objects take the good colour too, as they may be about to move.
	everywhere bool
	// tables holds, for each colour, nothing or a table or nil for each page.
	tables [8][]*forwarding
}

func newColours() colours {
	return colours{good: 1 << region.ColourShift, next: 2 << region.ColourShift, resting: 4 << region.ColourShift}
}

// flip makes the next colour good.
func (c *colours) flip() { c.good, c.next = c.next, c.good }

// retire flips, and leaves the slots of the colour that was good to tables.
func (c *colours) retire(tables []*forwarding, major bool) {
	c.tables[c.good>>region.ColourShift] = tables
	if c.flip(); major {
		c.next, c.resting = c.resting, c.next
	}
}

// drop removes the tables that a finished marking has made needless, and returns them.
func (c *colours) drop(major bool) (dropped [2][]*forwarding) {
	dropped[0], c.tables[c.next>>region.ColourShift] = c.tables[c.next>>region.ColourShift], nil
	if major {
		dropped[1], c.tables[c.resting>>region.ColourShift] = c.tables[c.resting>>region.ColourShift], nil
	}
	return dropped
}

// forwardingOf returns the table that knows where a slot's object is, or nil if it has not moved.
func (h *heap) forwardingOf(s region.Slot) *forwarding {
	if tables, i := h.colours.tables[s>>region.ColourShift], h.grid.Index(place(s)); i < uint(len(tables)) {
		return tables[i]
	}
	return nil
}

// Decode implements mutator.Decoder. Outside relocation, every object with a table has moved.
func (h *heap) Decode(s region.Slot) region.Ref {
	if f := h.forwardingOf(s); f != nil {
		if to := f.find(place(s)); to != region.Nil {
			return to
		}
	}
	return place(s)
}

// encode returns the slot that refers to r now.
func (h *heap) encode(r region.Ref) region.Slot {
	if a := h.ageOf(r); a == free || a == old && !h.colours.everywhere {
		return r.Slot()
	}
	return r.Slot() | h.colours.good
}

// heal makes a stale slot refer to r, unless it has been written since it was read.
// A plain store could bring back what a mutator has overwritten:
//
//	healer:  read x                 write x, healed
//	mutator:          write y
func (h *heap) heal(slot region.Addr, stale region.Slot, r region.Ref) {
	h.world.Machine.Point("healing a slot")
	if h.world.Fault == NoHealingCAS {
		h.mem.SetSlot(slot, h.encode(r))
		return
	}
	h.mem.SwapSlot(slot, stale, h.encode(r))
}
