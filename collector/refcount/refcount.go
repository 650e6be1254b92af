// Package refcount frees an object when nothing refers to it (Collins, CACM 1960).
//
// Roots have no barrier, so their references are counted only in a short pause that
// ends each epoch (Deutsch and Bobrow, CACM 1976). Those in the heap are counted
// immediately, by each store, or deferred and coalesced: an object's first store in an
// epoch logs what it held, and the pause counts only the difference (Levanoni and Petrank, OOPSLA 2001).
//
//  1. Increment (pause) for what the roots and the modified objects refer to now.
//  2. Decrement (pause) for what they referred to at the last epoch. An object with no
//     count is dead. Any other that lost one may have been left in a cycle: it is a candidate.
//  3. Release (stall). The mutator that ended the epoch frees the dead, from a work list,
//     and decrements for their fields, while the others run.
//  4. When the heap is full, cycles go by trial deletion (Bacon and Rajan, ECOOP 2001),
//     by a backup trace, or not at all.
//
// Counts of a few bits, lazy mod-buf insertion and objects that are born dead are from
// Shahriyar, Blackburn and Frampton (ISMM 2012).
//
// It departs from Bacon and Rajan in collecting cycles with the world stopped, in
// buffering candidates in a bitmap, and in following references to acyclic objects, which weak references may also hold.
package refcount

import (
	"slices"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "refcount",
	Summary: "reference counts, immediate or coalesced, with trial deletion or a backup trace for cycles",
	Options: options(),
	Faults:  []*mutator.Fault{NoSuspects, LogAfterStore, UncountedRoots, NoCandidates, NoRestore, mutator.RawCopy},
	FaultModes: map[*mutator.Fault]option.Mode{
		NoSuspects: counting.Is(immediate), LogAfterStore: counting.Is(coalescing), NoCandidates: cycleCollection.Is(trialDeletion),
	},
	New:    newHeap,
	Stress: stress,
	Paths: []string{
		string(mutator.Epoch), "full", string(sweepOver), string(Release), "increment", "decrement", "mark-grey", "scan", "collect-white", "mark", "recount",
		"last-ditch-collection", "references", LoggedObjects, StuckObjects, StuckOperations, CycleObjects,
	},
	Leaks: func(s *option.Set) bool { return cycleCollection.In(s) == never },
}

// The collector's faults.
var (
	NoSuspects     = &mutator.Fault{Name: "no-zero-count-table", Effect: "a store that decrements an object does not list it for the pause"}
	LogAfterStore  = &mutator.Fault{Name: "log-after-store", Effect: "the coalescing barrier copies an object's fields after the first store"}
	UncountedRoots = &mutator.Fault{Name: "uncounted-roots", Effect: "the end of an epoch does not count the root stacks"}
	NoCandidates   = &mutator.Fault{Name: "no-candidates", Effect: "a decrement that leaves a count does not buffer a candidate"}
	NoRestore      = &mutator.Fault{Name: "no-restore", Effect: "trial deletion does not restore the counts of what proves live"}
)

// The causes that only this collector has.
const (
	Release   mutator.Cause = "release" // Of a stall.
	epochOver mutator.Cause = "epoch-allocated"
	sweepOver mutator.Cause = "sweep-exhausted"
)

type heap struct {
	*sweep.Heap
	settings
	world     *mutator.World
	mem       region.Memory
	allocator *kit.Allocator
	marker    *mark.Marker // For the backup trace.

	locals atomic.Pointer[[]*local] // By mutator.
	young  atomic.Int64             // The words claimed in this epoch.
	lock   *sched.Mutex             // Held for each step of a release beside the mutators.

	// What follows belongs to the pause, or to the holder of the lock.
	behind     bool          // An epoch has ended since the sweep began, so a new sweep would find more.
	racing     bool          // Mutators are running.
	live       region.Words  // The size of what Live holds.
	held       []region.Ref  // Each has a count until the next epoch, for a root or the reference table.
	spare      []region.Ref  // The last list of those.
	modified   []region.Ref  // New objects whose fields await increments.
	distant    []region.Ref  // They await an increment, and are prefetched together.
	dead       []region.Ref  // Their fields await decrements.
	freed      []region.Span // Not yet given back.
	candidates region.Bitmap // The first words of buffered objects.
	trial      trial
	tally      tally
	audit      audit
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	settings, err := newSettings(w)
	if err != nil {
		return nil, err
	}
	h := &heap{
		Heap: sweep.NewHeap(w), settings: settings, world: w, mem: w.Arena.Memory,
		allocator: kit.NewAllocator(w), lock: w.Machine.NewMutex("the dead objects"),
	}
	h.trial.heap = h
	h.locals.Store(new([]*local))
	switch h.cycles {
	case trialDeletion:
		h.candidates = region.NewBitmap(w.Arena)
	case backupTrace:
		h.marker = mark.New(w, h.Live, mark.Below(w.Arena.End), kit.Alone(w), 1)
	}
	w.Check.Require(countInvariant, h.covered)
	return h, nil
}

// Attach implements mutator.Collector.
func (h *heap) Attach(m *mutator.Mutator) mutator.Barrier {
	l := &local{NoBarrier: mutator.NoBarrier{Memory: h.mem}, heap: h, m: m}
	h.locals.Store(new(append(slices.Clip(h.all()), l)))
	if h.immediate {
		return immediateBarrier{l}
	}
	return coalescingBarrier{l}
}

func (h *heap) all() []*local { return *h.locals.Load() }

// Allocate implements mutator.Collector.
func (h *heap) Allocate(m *mutator.Mutator, req mutator.Request) region.Ref {
	if h.young.Load() >= int64(h.epochSize) {
		h.endEpoch(m, epochOver)
	}
	l := h.all()[m.ID()]
	try := func() region.Ref { return h.Heap.Allocate(m, l, req) }
	r := try()
	for ended := false; r == region.Nil && h.behind && !ended; r = try() {
		ended = h.endEpoch(m, sweepOver)
	}
	if r != region.Nil {
		return r
	}
	return h.allocator.Allocate(m, try,
		func() {
			h.Failed(req)
			h.full(mutator.AllocationFailure)
		},
		func() { h.full(mutator.LastDitch) })
}

// Collect implements mutator.Collector.
func (h *heap) Collect(m *mutator.Mutator, cause mutator.Cause) {
	m.MustPause(func() { h.full(cause) })
}

// endEpoch brings the counts up to date and releases the dead. It reports false if another pause came first.
func (h *heap) endEpoch(m *mutator.Mutator, cause mutator.Cause) bool {
	ended := m.Pause(func() {
		h.collection(mutator.Epoch, cause, func() {
			h.count()
			h.trial.references(false)
		})
	})
	if ended {
		h.release(m)
	}
	return ended
}

// full frees all that can be freed.
func (h *heap) full(cause mutator.Cause) {
	clearSoft := cause == mutator.LastDitch
	h.collection(mutator.Full, cause, func() {
		if h.cycles == backupTrace {
			h.trace(clearSoft)
		} else {
			h.count()
			h.releaseAll()
			h.trial.collect(clearSoft)
		}
		h.world.Log.Info("full collection ends", zap.String("cycles", h.cycles), zap.Int64("kept_bytes", int64(h.live.Bytes())))
		h.Survey()
	})
}

func (h *heap) collection(kind mutator.Kind, cause mutator.Cause, collect func()) {
	h.audit.reset()
	h.world.Collection(kind, cause, func(*mutator.Collection) {
		collect()
		for _, l := range h.all() {
			l.beginEpoch()
		}
		h.young.Store(0)
		// The sweep goes on round the heap, which gives holes time to coalesce.
		if h.behind = cause == epochOver; h.behind {
			h.SetUsed(h.live)
		} else {
			h.BeginSweep(h.live)
		}
		h.report()
		h.audit.reset()
	})
}

// MetadataBytes implements mutator.Accountant: the lists, which never shrink.
func (h *heap) MetadataBytes() region.Bytes {
	refs := cap(h.held) + cap(h.spare) + cap(h.modified) + cap(h.dead) + cap(h.trial.starts) + cap(h.trial.stack) + cap(h.trial.blackening)
	for _, l := range h.all() {
		refs += cap(l.modified) + cap(l.old) + cap(l.suspects) + 2*cap(l.nursery)
	}
	return region.Bytes(4 * refs)
}
