package immix

import (
	"cmp"
	"slices"

	"github.com/gcrig/gcrig/region"
)

// candidate is a block that is worth emptying.
type candidate struct {
	index int
	holes int
	live  region.Words // The room that its objects will need.
	open  region.Words // The room that it would have offered to others' objects.
}

// choose takes blocks in the given order while the room lasts.
// It counts on seven eighths of that, since copies leave the ends of holes unused.
func choose(blocks []candidate, order string, room region.Words) []candidate {
	room -= room / 8
	slices.SortFunc(blocks, func(a, b candidate) int {
		if order == mostHoles && a.holes != b.holes {
			return b.holes - a.holes
		}
		return cmp.Or(cmp.Compare(a.live, b.live), cmp.Compare(a.index, b.index))
	})
	for i, b := range blocks {
		if b.live+b.open > room {
			return blocks[:i]
		}
		room -= b.live + b.open
	}
	return blocks
}

// worthEmptying reports whether an eighth of a block or more is holes and dead space within lines.
func worthEmptying(live, block region.Words) bool { return 0 < live && live <= block-block/8 }

// headroomFor returns what to keep of the free room, when only copying can free the
// words that are trapped on marked lines. It keeps none
// unless mutators would be left with too little.
func headroomFor(room, trapped, tooLittle region.Words) region.Words {
	if keep := min(trapped/4, room/3*2); room-keep < tooLittle {
		return keep
	}
	return 0
}

// needsFull reports whether young collections have let old objects fill three
// quarters of what the last full one left free.
func needsFull(free, freeAfterFull region.Words) bool { return free < freeAfterFull/4 }
