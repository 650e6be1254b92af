package hprof

import (
	"hash/maphash"
	"math/bits"
)

// index finds an object by its id. It is an open-addressed table of object
// numbers, which takes 8 bytes an object where a Go map would take about 30.
type index struct {
	ids   *list[id]
	slots []Object
	seed  maphash.Seed
}

func newIndex(ids *list[id]) *index {
	x := &index{ids: ids, slots: make([]Object, 2*ids.len+2*lineSlots), seed: maphash.MakeSeed()}
	for i := range x.slots {
		x.slots[i] = Null
	}
	for o := range ids.len {
		*x.slot(ids.at(o)) = Object(o)
	}
	return x
}

// lineSlots is the number of slots in a cache line.
const lineSlots = 16

// slot returns the slot that holds key's object, or the Null one where it would go.
// Ids are addresses, and objects mostly refer to their neighbours, so
// neighbouring words hash to the same cache line.
func (x *index) slot(key id) *Object {
	word := uint64(key) / alignment
	line, _ := bits.Mul64(maphash.Comparable(x.seed, word/lineSlots), uint64(len(x.slots)-lineSlots))
	for i := int(line + word%lineSlots); ; i++ {
		if i == len(x.slots) {
			i = 0
		}
		if slot := &x.slots[i]; *slot == Null || x.ids.at(int(*slot)) == key {
			return slot
		}
	}
}

// findAll returns the object of each key, and counts those, other than null, that have none.
func (x *index) findAll(keys *[chunkLen]id) (found *[chunkLen]Object, missing int64) {
	found = new([chunkLen]Object)
	for i, key := range keys {
		if found[i] = Null; key == 0 {
			continue
		}
		if found[i] = *x.slot(key); found[i] == Null {
			missing++
		}
	}
	return found, missing
}
