// Package evacuate copies the live objects out of condemned regions, in a pause,
// with any number of workers. An evacuation has four steps:
//
//  1. Begin, once the collector has set the regions' flags.
//  2. ScanCards finds the slots of old objects that lead into condemned regions.
//     Nothing is copied yet, so the old space holds still while it is walked.
//  3. Copy traces from those slots and the roots. Each worker copies into private
//     buffers and claims an object by a CAS on its header. One that fits nowhere
//     is forwarded to itself, so that the pause can finish.
//  4. End gives back the buffers and reports what happened.
package evacuate

import (
	"math/bits"
	"slices"

	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/collector/kit/steal"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// Flag says what a region is to an evacuation.
type Flag uint8

// The flags. An old object that refers to a young or tracked region keeps its card marked.
const (
	Condemned Flag = 1 << iota // Its live objects are copied out.
	Young                      // Eden or a survivor space.
	Tracked                    // It has a remembered set.
	Unreached                  // Cleared if a reference into the region is met.
)

// ForwardTwice and NoPromotionCard are the faults of an Evacuator.
var (
	ForwardTwice    = &mutator.Fault{Name: "forward-twice", Effect: "a worker reads the header again for its CAS, so two can both win"}
	NoPromotionCard = &mutator.Fault{Name: "no-promotion-card", Effect: "a promoted object that refers to a survivor gets no card"}
)

// Config lays out what an Evacuator works on.
type Config struct {
	Grid  region.Grid
	Flags []Flag // For each region of Grid.
	// Cards and Offsets may be nil if nothing is ever old.
	Cards   remset.CardTable
	Offsets remset.Offsets
	// Young objects below the tenuring threshold go to Survivor while it has room, and the others to Old.
	Survivor, Old Destination
	// LeastOld is the size to which objects in Old are padded.
	LeastOld region.Words
	// ByRegion asks for Result.ByRegion.
	ByRegion bool
	// KeepMarks leaves marked cards dirty, so that they need not be searched for references into
	// tracked regions. That pays when most have one, and would be dirtied again.
	KeepMarks bool
}

// Result is what an evacuation did.
type Result struct {
	Ages     predict.Ages // Of the objects now in Survivor.
	Promoted region.Words
	ByRegion []region.Words // What survived from each.
	Failed   []region.Ref   // The objects that stayed where they were, in address order.
}

// Evacuator runs evacuations. It is a mutator.Tracer.
type Evacuator struct {
	Config
	world   *mutator.World
	gang    *sched.Gang
	pool    *steal.Pool
	workers []*worker
	result  Result
}

// New returns an Evacuator.
func New(w *mutator.World, gang *sched.Gang, config Config) *Evacuator {
	e := &Evacuator{Config: config, world: w, gang: gang, pool: steal.NewPool(w.Machine, gang.Size())}
	for i := range gang.Size() {
		e.workers = append(e.workers, newWorker(e, i))
	}
	if config.ByRegion {
		e.result.ByRegion = make([]region.Words, len(config.Flags))
	}
	return e
}

// Begin starts an evacuation that promotes objects whose age has reached threshold.
func (e *Evacuator) Begin(threshold int) {
	for _, w := range e.workers {
		w.threshold, w.cards = uint32(threshold), e.Cards
	}
}

// Copy evacuates all that the roots and the scanned cards reach, and then deals with references.
func (e *Evacuator) Copy(clearSoft bool) mutator.Phase {
	phase := e.world.Phase("evacuate", func() mutator.Work {
		for root := range e.world.Roots {
			*root = e.Retain(*root)
		}
		return e.drain()
	})
	e.world.ProcessReferences(e, clearSoft)
	return phase
}

func (e *Evacuator) drain() (work mutator.Work) {
	if !e.pool.Empty() {
		e.pool.Run(e.gang, func(i int) { e.workers[i].drain() })
	}
	for _, w := range e.workers {
		w.report()
		work.Add(w.work)
		w.work = mutator.Work{}
	}
	return work
}

// End finishes the evacuation. The result is good until the next one.
func (e *Evacuator) End() *Result {
	r := &e.result
	*r = Result{ByRegion: r.ByRegion, Failed: r.Failed[:0]}
	clear(r.ByRegion)
	for _, w := range e.workers {
		w.dropSpare()
		e.Survivor.Retire(w.index, &w.survivor)
		e.Old.Retire(w.index, &w.old)
		for age, words := range w.ages[1:] {
			r.Ages[age+1] += words
		}
		r.Promoted += w.ages[0]
		for i, words := range w.byRegion {
			r.ByRegion[i] += words
		}
		r.Failed = append(r.Failed, w.failed...)
		w.ages, w.reported, w.failed = predict.Ages{}, 0, w.failed[:0]
		clear(w.byRegion)
	}
	sortDistinct(r.Failed)
	for _, stuck := range r.Failed {
		e.world.Arena.SetHeader(stuck, e.world.Arena.Shape(stuck).Header(0))
	}
	e.world.Count(mutator.CopiedBytes, int64((r.Ages.Total() + r.Promoted).Bytes()))
	return r
}

// sortDistinct sorts through a bitmap. Millions of objects can be stuck, and comparing them took longer than the copying.
func sortDistinct(refs []region.Ref) {
	if len(refs) == 0 {
		return
	}
	least := slices.Min(refs)
	set := make([]uint64, (slices.Max(refs)-least)/64+1)
	for _, r := range refs {
		set[(r-least)/64] |= 1 << ((r - least) % 64)
	}
	refs = refs[:0]
	for i, word := range set {
		for ; word != 0; word &= word - 1 {
			refs = append(refs, least+region.Ref(64*i+bits.TrailingZeros64(word)))
		}
	}
}

// Collects implements mutator.Tracer.
func (e *Evacuator) Collects(r region.Ref) bool { return e.Flags[e.Grid.Index(r)]&Condemned != 0 }

// Find implements mutator.Tracer. A weak reference counts as reaching a region.
func (e *Evacuator) Find(r region.Ref) region.Ref {
	if !e.Collects(r) {
		return e.Retain(r)
	}
	if header := e.world.Arena.Header(r); header.Forwarded() {
		return header.Forwardee()
	}
	return region.Nil
}

// Retain implements mutator.Tracer.
func (e *Evacuator) Retain(r region.Ref) region.Ref {
	if !e.Collects(r) {
		e.Flags[e.Grid.Index(r)] &^= Unreached
		return r
	}
	// Workers update slots, so r passes through one that belongs to no object.
	w, slot := e.workers[0], e.world.Arena.SpareSlot()
	w.mem.SetSlot(slot, r.Slot())
	w.Near, w.alone = append(w.Near, steal.Task(slot)|fetched), true
	w.update(1)
	return w.mem.Slot(slot).Ref()
}

// Finish implements mutator.Tracer.
func (e *Evacuator) Finish() { e.drain() }
