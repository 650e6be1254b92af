package g1

import (
	"slices"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// collectionSet is the regions of one evacuation pause.
type collectionSet struct {
	edens, survivors, olds []*heapRegion
	humongous              []*heapRegion // That are freed unless something is found to refer to them.
}

func (s *collectionSet) all() []*heapRegion { return slices.Concat(s.edens, s.survivors, s.olds) }

// evacuate is a young, mixed or concurrent-start pause.
func (h *heap) evacuate(cause mutator.Cause, wantMarking bool) {
	w, e := h.world, h.evacuator
	kind := mutator.Young
	if (wantMarking || h.policy.markingDue) && !h.cycles.Active() {
		kind = mutator.ConcurrentStart
		h.dropCandidates("a new marking begins")
	} else if h.policy.mixing(len(h.candidates)) {
		kind = mutator.Mixed
	}
	w.Collection(kind, cause, func(c *mutator.Collection) {
		h.finishRootRegions()
		if !h.parts.generational {
			w.Phase("adopt-eden", h.adoptEden)
		}
		h.refiner.yield()
		set, sample := h.choose(c)
		if h.popularCards > 0 {
			w.Phase("move-popular", func() mutator.Work { return h.movePopular(set.olds) })
		}
		w.Phase("merge-cards", func() mutator.Work { return h.mergeCards(set) })
		e.Cards, e.KeepMarks = h.cards.Load().primary, h.tracksOld()
		e.Begin(h.policy.threshold)
		scan := e.ScanCards(h.pieces, h.liveFilter())
		copying := e.Copy(false)
		result := e.End()
		w.Phase("free-regions", func() mutator.Work { return h.free(set, result.Failed) })
		if c.Failed = len(result.Failed) > 0; c.Failed {
			c.Cause = mutator.EvacuationFailure
			w.Log.Info("evacuation failed: no free region", zap.Int("gc_id", c.GC), zap.Int("objects_left", len(result.Failed)))
		}
		if kind == mutator.ConcurrentStart {
			w.Phase("scan-roots", h.startMarking)
		}
		sample.measure(c, set, scan, copying, result)
		h.learn(c, sample, result)
	})
}

// choose picks the collection set, condemns it, and predicts the pause.
func (h *heap) choose(c *mutator.Collection) (collectionSet, *pauseSample) {
	set := collectionSet{edens: slices.Clone(h.eden.taken), survivors: slices.Clone(h.survivor.taken)}
	sample := &pauseSample{kind: c.Kind, start: c.Start}
	for _, r := range set.edens {
		sample.edenUsed = append(sample.edenUsed, r.Used().Words())
	}
	sample.survivorUsed = usedWords(set.survivors)
	sample.marked = h.markedCards()
	sample.planned = h.policy.predictYoung(sample)

	stopped := "not a mixed pause"
	if c.Kind == mutator.Mixed {
		var n int
		n, stopped = h.policy.chooseOld(h.costsOf(h.candidates), h.count(free), sample)
		set.olds = h.candidates[:n]
		h.world.Log.Info("old regions chosen; stopped because "+stopped, zap.Int("gc_id", c.GC), zap.Int("chosen", n),
			zap.Int("candidates", len(h.candidates)), zap.Duration("predicted_with_margin", sample.planned))
	}
	c.Predicted = h.policy.expect(sample, h.costsOf(set.olds))
	for _, r := range set.all() {
		h.flags[r.index] |= evacuate.Condemned
	}
	h.snapshot(stopped)
	h.candidates = h.candidates[len(set.olds):]
	for i := range h.regions.all {
		if r := &h.regions.all[i]; r.startsHumongous() && r.complete && r.remset.Len() <= h.eagerLimit {
			h.flags[i] |= evacuate.Unreached
			set.humongous = append(set.humongous, r)
		}
	}

	h.survivor.limit = h.policy.survivorLimit(h.eden.limit + len(set.survivors))
	h.eden.reset()
	h.survivor.reset()
	h.old.taken = h.old.taken[:0]
	for _, m := range h.world.All() {
		m.AllowPlainStores(region.Span{})
	}
	return set, sample
}

// tracksOld reports whether old regions that stay have remembered sets.
func (h *heap) tracksOld() bool {
	return len(h.candidates) > 0 || slices.ContainsFunc(h.tracking, func(r *heapRegion) bool { return r.kind() == old })
}

func (h *heap) markedCards() (n int) {
	cards := h.cards.Load().primary
	for i := range h.regions.all {
		if r := &h.regions.all[i]; r.isOld() {
			n += cards.Count(r.Used())
		}
	}
	return n
}

func usedWords(regions []*heapRegion) (used region.Words) {
	for _, r := range regions {
		used += r.Used().Words()
	}
	return used
}

// mergeCards marks the cards that the set's remembered sets name, and lists the old regions to scan.
func (h *heap) mergeCards(set collectionSet) (work mutator.Work) {
	cards := h.cards.Load().primary
	stays := func(r *heapRegion) bool { return r.isOld() && h.flags[r.index]&evacuate.Condemned == 0 }
	for _, target := range slices.Concat(set.olds, set.humongous) {
		for c := range target.remset.All() {
			if source := h.regionOf(c.Span().Start); stays(source) && c.Span().Start < source.Top() { // An entry can outlive its source.
				if target.kind() == humongous { // It stays if it is reached, and the scan must remember it afresh.
					cards[c] = remset.Dirty
				} else if cards[c] == remset.Clean {
					cards[c] = remset.Merged
				}
			}
		}
		work.Cards += int64(target.remset.Len())
		target.remset.Clear()
	}
	h.world.Machine.Work(sched.TableWord, 4*int(work.Cards))
	h.pieces = h.pieces[:0]
	for i := range h.regions.all {
		if r := &h.regions.all[i]; stays(r) {
			h.pieces = r.Used().AppendPieces(h.pieces, evacuate.StripeWords)
		}
	}
	return work
}

// free releases the set's regions, but for those in which objects are stuck.
func (h *heap) free(set collectionSet, stuck []region.Ref) (work mutator.Work) {
	for len(stuck) > 0 {
		stuck = h.keep(h.regionOf(stuck[0]), stuck)
	}
	for _, r := range set.all() {
		if h.flags[r.index]&evacuate.Condemned != 0 {
			work.Bytes += r.Used().Bytes()
			h.release(r)
		}
	}
	for _, r := range set.humongous {
		if h.flags[r.index]&evacuate.Unreached != 0 {
			work.Add(mutator.Work{Objects: 1, Bytes: h.world.Arena.Size(r.object).Bytes()})
			h.releaseHumongous(r.object)
		}
	}
	if work.Objects > 0 {
		h.world.Count(eagerlyReclaimed, work.Objects)
	}
	return work
}

// keep makes r an old region that holds its stuck objects and fillers, and returns the other stuck objects.
func (h *heap) keep(r *heapRegion, stuck []region.Ref) []region.Ref {
	mem, cards, top := h.world.Arena.Memory, h.cards.Load().primary, r.Start
	h.become(r, old)
	for ; len(stuck) > 0 && r.Contains(stuck[0]); stuck = stuck[1:] {
		gap, object := region.Span{Start: top, End: stuck[0]}, stuck[0].Extent(mem.Size(stuck[0]))
		h.world.Check.Freed(gap)
		mem.Fill(gap)
		h.offsets.Record(gap)
		h.offsets.Record(object)
		top = object.End
	}
	h.world.Check.Freed(region.Span{Start: top, End: r.Top()})
	r.SetTop(top)
	cards.Set(r.Span, remset.Clean)
	if h.world.Fault != FailedRegionLosesCards {
		cards.Set(r.Used(), remset.Dirty)
	}
	return stuck
}

func (h *heap) dropCandidates(reason string) {
	if len(h.candidates) > 0 {
		h.world.Log.Info("mixed pauses end: "+reason, zap.Int("candidates_left", len(h.candidates)))
	}
	for _, r := range h.candidates {
		h.untrack(r)
	}
	h.candidates = nil
}
