package zgc

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// forwarding says where a page's objects have gone. It lies outside the heap, so the
// page can be used again at once. An object's entry is found by its rank among the
// live objects, which takes 4 bytes an object and no hashing.
type forwarding struct {
	start   region.Ref
	blocks  []block
	entries []uint32 // Atomic. A new place, or Nil.
	page    *page
	to      age

	copiers atomic.Int32 // The threads that are reading the page, plus closed.
	lock    *sched.Mutex // Held by the thread that closes the page, until all entries are set.
}

// closed is added to copiers once the page may be overwritten.
const closed = 1 << 30

const blockWords = 32

// block describes blockWords words of a page.
type block struct {
	starts uint32 // A bit for each at which a live object starts.
	before uint32 // The live objects in earlier blocks.
}

// newForwarding returns a table to build, an earlier one if it can.
func (h *heap) newForwarding(p *page) (f *forwarding) {
	if last := len(h.spare) - 1; last >= 0 {
		f, h.spare = h.spare[last], h.spare[:last]
	} else {
		f = &forwarding{blocks: make([]block, h.grid.Words()/blockWords), lock: h.world.Machine.NewMutex("a page that is being compacted")}
		h.tables = append(h.tables, f)
	}
	f.start, f.page, f.to = p.Start, p, h.nextAge(p)
	f.copiers.Store(0)
	return f
}

// build makes an empty entry for each marked object.
func (h *heap) build(f *forwarding) int {
	clear(f.blocks)
	for r := range h.marked(f.page) {
		f.blocks[(r-f.start)/blockWords].starts |= 1 << (r % blockWords)
	}
	objects := 0
	for i := range f.blocks {
		f.blocks[i].before = uint32(objects)
		objects += bits.OnesCount32(f.blocks[i].starts)
	}
	f.entries = slices.Grow(f.entries[:0], objects)[:objects]
	clear(f.entries)
	h.world.Machine.Work(sched.WalkObject, objects)
	h.world.Machine.Work(sched.TableWord, len(f.blocks))
	return objects
}

func (f *forwarding) entry(from region.Ref) *uint32 {
	b := f.blocks[(from-f.start)/blockWords]
	return &f.entries[int(b.before)+bits.OnesCount32(b.starts&(1<<(from%blockWords)-1))]
}

// find returns the new place of an object, or Nil if it has none yet.
func (f *forwarding) find(from region.Ref) region.Ref {
	return region.Ref(atomic.LoadUint32(f.entry(from)))
}

// unmoved yields the objects that have no new place, lowest first.
func (f *forwarding) unmoved(yield func(region.Ref) bool) {
	for i, b := range f.blocks {
		for starts, rank := b.starts, b.before; starts != 0; starts, rank = starts&(starts-1), rank+1 {
			if atomic.LoadUint32(&f.entries[rank]) == 0 && !yield(f.start+region.Ref(blockWords*i+bits.TrailingZeros32(starts))) {
				return
			}
		}
	}
}

func (f *forwarding) footprint() region.Bytes {
	return region.Bytes(8*len(f.blocks) + 4*cap(f.entries))
}
