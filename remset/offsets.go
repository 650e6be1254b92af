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
