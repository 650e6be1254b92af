package marksweep

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// strongInvariant is what Dijkstra's and Steele's barriers keep. The marker's stacks also
// hold grey objects, so it is checked when they are empty. Yuasa's keeps only the weak
// invariant, that some grey object leads to each reachable white one.
const strongInvariant = "no black object refers to a white one"

func (c *cycle) tricolour(e mutator.Edge) bool {
	marker, mem := c.heap.marker, c.world.Arena.Memory
	return !c.heap.marking.Load() || !marker.Done() ||
		marker.White(e.Holder) || *logged(mem, e.Holder) != 0 || !marker.White(e.Target) || *logged(mem, e.Target) != 0
}

// logged returns the collector's half of r's header. It is 1 while r is grey in a
// barrier's log. Two mutators may both set it, and then r is logged twice.
func logged(mem region.Memory, r region.Ref) *int32 { return mem.Int(r, 4) }

// barrier is one mutator's. An object hides when a reference to it is stored in a
// black object, and its other references are then deleted. Each style stops one of those.
type barrier struct {
	mutator.NoBarrier
	heap  *heap
	style style
	log   *remset.Log
}

func (c *cycle) newBarrier() *barrier {
	return &barrier{mutator.NoBarrier{Memory: c.world.Arena.Memory}, c.heap, c.style, c.greyed.NewLog()}
}

// Store is reached only while marking runs.
func (b *barrier) Store(holder region.Ref, slot region.Addr, value region.Ref) {
	old := b.Slot(slot).Ref()
	b.heap.world.Machine.Point("old value read")
	b.SetSlot(slot, value.Slot())
	b.stored(holder, old, value)
}

func (b *barrier) CompareAndSwap(holder region.Ref, slot region.Addr, old, value region.Ref) bool {
	swapped := b.SwapSlot(slot, old.Slot(), value.Slot())
	if swapped && b.heap.marking.Load() {
		b.stored(holder, old, value)
	}
	return swapped
}

func (b *barrier) stored(holder, old, value region.Ref) {
	switch marker := b.heap.marker; b.style {
	case dijkstra: // The stored object turns grey, so the marker advances.
		if marker.White(value) {
			b.grey(value)
		}
	case steele: // The black holder turns grey, so the marker retreats.
		// Without the fence the store could wait in the processor while the mark is read:
		//
		//	mutator: store (delayed), holder is white                       store lands
		//	marker:                                   mark holder, scan it
		if marker.White(value) {
			if region.Fence(); !marker.White(holder) {
				b.grey(holder)
			}
		}
	case yuasa: // The overwritten object turns grey, so all that was reachable at the start is marked.
		if marker.White(old) {
			b.grey(old)
		}
	}
}

// KeepAlive matters only to Yuasa's style, whose snapshot lacks what is weakly reachable.
// The others find obj in a root or a store.
func (b *barrier) KeepAlive(obj region.Ref) {
	if b.style == yuasa && b.heap.marking.Load() && b.heap.marker.White(obj) {
		b.grey(obj)
	}
}

func (b *barrier) grey(r region.Ref) {
	if flag := logged(b.Memory, r); *flag == 0 {
		*flag = 1
		b.log.Add(r)
		b.heap.world.Machine.Work(sched.Remember, 1)
	}
}

// takeUp hands the marker an object that a barrier has greyed. It clears the flag
// before it rescans, or a store between the two would be lost:
//
//	marker:  scan holder                         clear flag
//	mutator:             store, flag is set
func (c *cycle) takeUp(r region.Ref) {
	*logged(c.world.Arena.Memory, r) = 0
	if c.style != steele {
		c.heap.marker.Grey(r)
		c.shades++
		return
	}
	region.Fence()
	before := c.rescanned.Bytes
	c.heap.marker.Worker(0).GreyFrom(r.Extent(1), &c.rescanned)
	c.world.Machine.Work(sched.TableWord, int((c.rescanned.Bytes - before).Words()))
}
