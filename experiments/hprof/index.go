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

// home returns where the search for key starts. Ids are addresses, and objects
// mostly refer to their neighbours, so neighbouring words hash to the same cache line.
func (x *index) home(key id) int {
	word := uint64(key) / alignment
	line, _ := bits.Mul64(maphash.Comparable(x.seed, word/lineSlots), uint64(len(x.slots)-lineSlots))
	return int(line + word%lineSlots)
}

func (x *index) next(at int) int {
	if at++; at == len(x.slots) {
		return 0
	}
	return at
}

// slot returns the slot that holds key's object, or the Null one where it would go.
func (x *index) slot(key id) *Object {
	for at := x.home(key); ; at = x.next(at) {
		if slot := &x.slots[at]; *slot == Null || x.ids.at(int(*slot)) == key {
			return slot
		}
	}
}

// findAll returns the object of each key, and counts those, other than null, that have none.
// A probe misses the cache twice, for the slot and for its object's id. All
// keys take each step together, so that their misses overlap.
func (x *index) findAll(keys *[chunkLen]id) (found *[chunkLen]Object, missing int64) {
	type probe struct {
		key, at int // indices in keys and slots
		seen    id
	}
	found = new([chunkLen]Object)
	var onStack [chunkLen]probe
	probes := onStack[:0]
	for i, key := range keys {
		if found[i] = Null; key != 0 {
			probes = append(probes, probe{key: i, at: x.home(key)})
		}
	}
	for len(probes) > 0 {
		for _, p := range probes {
			found[p.key] = x.slots[p.at]
		}
		for i := range probes {
			if o := found[probes[i].key]; o != Null {
				probes[i].seen = x.ids.at(int(o))
			}
		}
		left := probes[:0]
		for _, p := range probes {
			if found[p.key] == Null {
				missing++
			} else if p.seen != keys[p.key] {
				left = append(left, probe{key: p.key, at: x.next(p.at)})
			}
		}
		probes = left
	}
	return found, missing
}
