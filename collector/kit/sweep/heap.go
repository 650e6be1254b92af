package sweep

import (
	"sync/atomic"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// The options of a Heap.
var (
	freeListFit = option.Choice("FreeListFit", "Which free chunk serves an allocation", "size-classes", "first", "best")
	lazySweep   = option.Bool("LazySweep", true, "Mutators sweep as they need room; if not, the pause sweeps the whole heap")
)

// Lazily is the cause of a stall in which a mutator sweeps.
const Lazily mutator.Cause = "lazy-sweep"

const (
	// A step of sweeping ends with this many holes or free words: enough to pay for recording it as a stall.
	stepHoles, stepWords = 512, 128 << 10
	// maxBuffer bounds what an idle mutator can hold back from the others.
	maxBuffer = 256 * region.KiB
)

// Heap is a whole arena of objects that never move, as a region.Source. Unlike a Space it
// is never walked: its sweep reads only the bitmap, where each run of clear bits is a
// hole, so dead neighbours coalesce and no dead object is touched.
type Heap struct {
	// Live has the bits of the objects that the sweep must keep.
	Live region.Bitmap
	// Black makes what is claimed live. It changes only in a pause.
	Black bool

	world   *mutator.World
	lazy    bool
	lock    *sched.Mutex
	lists   region.Fit
	unswept region.Span
	swept   atomic.Bool
	used    atomic.Int64 // In words.
}

// HeapOptions returns the options of NewHeap.
func HeapOptions() option.List {
	return append(kit.AllocatorOptions(), freeListFit.Info, lazySweep.Info)
}

// HeapStress returns stress values for HeapOptions.
func HeapStress(d kit.Dice) map[string]string {
	s := d.Buffers()
	s[freeListFit.Name], s[lazySweep.Name] = d.Of("size-classes", "first", "best"), d.Of("true", "false")
	return s
}

// NewHeap returns w's arena as one free chunk, and gives mutators buffers.
func NewHeap(w *mutator.World) *Heap {
	h := &Heap{Live: region.NewBitmap(w.Arena), world: w, lazy: lazySweep.In(w.Options), lock: w.Machine.NewMutex("the free lists")}
	switch freeListFit.In(w.Options) {
	case "first":
		h.lists = region.NewFirstFit(w.Arena)
	case "best":
		h.lists = region.NewFreeList(w.Arena.Memory)
	default:
		h.lists = region.NewSizeClasses(w.Arena.Memory)
	}
	h.add(w.Arena.Span)
	h.swept.Store(true)
	w.UseBuffers(w.Arena.Words(), min(maxBuffer, w.Arena.Capacity()/8).Words())
	return h
}

// Used returns the size of what was live when the sweep began, or has been claimed since, and is not freed.
func (h *Heap) Used() region.Words { return region.Words(h.used.Load()) }

// Spaces implements mutator.Collector.
func (h *Heap) Spaces() []mutator.Space {
	return []mutator.Space{{Name: "heap", Used: h.Used().Bytes(), Capacity: h.world.Arena.Capacity()}}
}

// add lists a hole. One that is too small for a chunk is lost until a neighbour dies.
func (h *Heap) add(hole region.Span) {
	if hole.Words() >= region.MinChunk {
		h.lists.Add(hole)
	}
}

// Claim implements region.Source: it splits the chunk that fits least.
func (h *Heap) Claim(least, most region.Words) region.Span {
	h.lock.Lock()
	claim, rest := h.lists.Take(least).Cut(most)
	h.add(rest)
	h.lock.Unlock()
	h.used.Add(int64(claim.Words()))
	if h.Black && !claim.Empty() {
		h.Live.Claim(claim)
	}
	h.world.Machine.Work(sched.FreeChunk, 1)
	return claim
}

// Unclaim implements region.Source.
func (h *Heap) Unclaim(rest region.Span) bool {
	if h.Black {
		h.Live.Unclaim(rest)
	}
	h.used.Add(-int64(rest.Words()))
	if rest.Words() >= region.MinChunk {
		h.lock.Lock()
		h.lists.Add(rest)
		h.lock.Unlock()
	}
	return true
}

// Allocate serves req from source, which is h or stands before it, and sweeps for room if it must.
func (h *Heap) Allocate(m *mutator.Mutator, source region.Source, req mutator.Request) region.Ref {
	for {
		swept := h.swept.Load() // First, as another thread may end the sweep after the attempt.
		if r := m.AllocateFrom(source, req); r != region.Nil || swept {
			return r
		}
		if h.world.Stopped() {
			h.sweep(req.Words, new(mutator.Work))
		} else {
			m.Stall(Lazily, func() { h.sweep(req.Words, new(mutator.Work)) })
		}
	}
}

// Free takes dead objects out of Live. The sweep finds their room when it next passes.
func (h *Heap) Free(dead []region.Span) {
	h.lock.Lock()
	defer h.lock.Unlock()
	var words region.Words
	for _, s := range dead {
		h.world.Check.Freed(s)
		h.Live.Clear(s)
		words += s.Words()
	}
	h.used.Add(-int64(words))
}

// CountLive returns the size of what Live holds.
func (h *Heap) CountLive() region.Words {
	h.world.Machine.Work(sched.TableWord, int(h.world.Arena.Words()/region.BitmapWords))
	return h.Live.Count(h.world.Arena.Span)
}

// SetUsed says, in a collection, that all but live words are garbage. The next sweep finds it.
func (h *Heap) SetUsed(live region.Words) { h.used.Store(int64(live)) }

// BeginSweep forgets the free lists, in a collection that has left live words in Live.
// An eager sweep then runs to its end.
func (h *Heap) BeginSweep(live region.Words) {
	h.lists.Reset()
	h.unswept = h.world.Arena.Span
	h.swept.Store(false)
	h.SetUsed(live)
	if !h.lazy {
		h.world.Phase("sweep", func() (work mutator.Work) {
			for !h.Sweep(&work) {
				continue
			}
			return work
		})
	}
	h.world.ResizeBuffers(h.world.Arena.Words() - live)
}

// Sweep lists some holes, and reports whether all are listed.
func (h *Heap) Sweep(work *mutator.Work) bool { return h.sweep(0, work) }

// sweep takes a step, and goes on until it has met a hole of the size that is wanted.
func (h *Heap) sweep(want region.Words, work *mutator.Work) bool {
	h.lock.Lock()
	defer h.lock.Unlock()
	machine, before := h.world.Machine, h.unswept.Words()
	holes, most := 0, machine.Batch(stepHoles)
	var words, largest region.Words
	for !h.unswept.Empty() && (largest < want || holes < most && words < stepWords) {
		hole := h.nextHole(h.unswept)
		h.world.Check.Freed(hole)
		h.add(hole)
		h.unswept.Start = hole.End
		holes, words, largest = holes+1, words+hole.Words(), max(largest, hole.Words())
	}
	work.Bytes += words.Bytes()
	machine.Work(sched.TableWord, int((before-h.unswept.Words())/region.BitmapWords))
	machine.Work(sched.FreeChunk, holes)
	h.swept.Store(h.unswept.Empty())
	return h.unswept.Empty()
}

func (h *Heap) nextHole(s region.Span) region.Span {
	s.Start = h.Live.NextClear(s)
	s.End = h.Live.NextSet(s)
	return s
}
