package kit

import (
	"fmt"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

var (
	useOverheadLimit = option.Bool("UseGCOverheadLimit", true, "Report out of memory when full collections keep freeing almost nothing")
	heapFreeLimit    = option.Percent("GCHeapFreeLimit", 2, "What counts as almost nothing, as a share of the heap")
)

// AllocatorOptions returns the options of NewAllocator and of mutators' buffers.
func AllocatorOptions() option.List { return append(mutator.BufferOptions(), OverheadOptions()...) }

// OverheadOptions returns the options of NewAllocator alone.
func OverheadOptions() option.List { return option.List{useOverheadLimit.Info, heapFreeLimit.Info} }

// futileLimit is how many futile full collections in a row count as out of memory.
const futileLimit = 5

// Allocator answers a failed allocation with ever stronger collections.
type Allocator struct {
	world     *mutator.World
	least     region.Bytes // A full collection is futile if less was allocated since the last.
	allocated region.Bytes // At the last.
	futile    int
}

// NewAllocator returns an Allocator.
func NewAllocator(w *mutator.World) *Allocator {
	a := &Allocator{world: w}
	if useOverheadLimit.In(w.Options) {
		a.least = w.Arena.Capacity() * region.Bytes(heapFreeLimit.In(w.Options)) / 100
	}
	return a
}

// Allocate returns what try finds. If that is Nil it stops the world, and tries
// again after each remedy. The last remedy must free all that can be freed.
func (a *Allocator) Allocate(m *mutator.Mutator, try func() region.Ref, remedies ...func()) (r region.Ref) {
	thrashing := false
	collect := func() {
		for _, remedy := range remedies {
			remedy()
			if a.atLimit() {
				thrashing = a.stillThrashing(remedies[len(remedies)-1])
			}
			if thrashing {
				return
			}
			if r = try(); r != region.Nil {
				return
			}
		}
	}
	for r = try(); r == region.Nil && !m.Pause(collect); {
		r = try()
	}
	if thrashing {
		panic(&mutator.OutOfMemory{Reason: fmt.Sprintf("%d full collections in a row each made room for under %d bytes of a heap of %v",
			futileLimit, a.least, a.world.Arena.Capacity())})
	}
	return r
}

// atLimit notes the latest collection, and reports whether it reached the limit.
func (a *Allocator) atLimit() bool {
	done, allocated := a.world.Timeline().Collections, a.world.Allocated()
	if len(done) == 0 || done[len(done)-1].Kind != mutator.Full || allocated == a.allocated {
		return false
	}
	if a.futile++; allocated-a.allocated >= a.least {
		a.futile = 0
	}
	a.allocated = allocated
	return a.futile >= futileLimit
}

func (a *Allocator) stillThrashing(lastDitch func()) bool {
	a.futile = 0
	before := a.world.Timeline().Collections[len(a.world.Timeline().Collections)-1].Before
	lastDitch()
	return before-a.world.Used() < a.least
}
