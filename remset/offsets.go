package remset

import "github.com/gcrig/gcrig/region"

// Offsets is the block offset table: for each card, the block (object, filler or
// free chunk) that covers its first word. HotSpot packs an entry into a byte and
// skips back through large objects; four bytes find the block in one load.
type Offsets []region.Ref

// NewOffsets returns an empty table.
func NewOffsets(a *region.Arena) Offsets {
	return region.NewTable[region.Ref](a, int(a.End/CardWords))
}

// Record notes a block.
func (o Offsets) Record(block region.Span) {
	for c := (block.Start + CardWords - 1) / CardWords; c*CardWords < block.End; c++ {
		o[c] = block.Start
	}
}

// RecordFree notes a free chunk that was cut from a larger one. Only the last
// card to start in it can hold an object, so a split takes constant time.
func (o Offsets) RecordFree(chunk region.Span) {
	if c := (chunk.End - 1) / CardWords; c*CardWords >= chunk.Start {
		o[c] = chunk.Start
	}
}

// Forget notes that no block covers the cards that start in s.
func (o Offsets) Forget(s region.Span) {
	clear(o[(s.Start+CardWords-1)/CardWords : (s.End+CardWords-1)/CardWords])
}

// First returns the block at which to begin a walk of s, which starts a card.
// It is s.End if s lies within a free chunk.
func (o Offsets) First(s region.Span) region.Ref {
	for c := s.Start / CardWords; c*CardWords < s.End; c++ {
		if o[c] != region.Nil {
			return o[c]
		}
	}
	return s.End
}

// AppendSlots appends the places of the slots in s, which starts a card, that are
// not nil and belong to an object for which live is true. A nil live accepts all.
func (o Offsets) AppendSlots(slots []region.Addr, mem region.Memory, s region.Span, live func(region.Ref) bool) []region.Addr {
	low, high := s.Start.Addr(), s.End.Addr()
	for r := o.First(s); r < s.End; {
		shape := mem.Shape(r)
		if shape.HasRefs() && (live == nil || live(r)) {
			first, end := mem.Slots(r, shape)
			for a := max(first, low); a < min(end, high); a++ {
				if mem.Slot(a) != 0 {
					slots = append(slots, a)
				}
			}
		}
		r = mem.After(r, shape)
	}
	return slots
}
