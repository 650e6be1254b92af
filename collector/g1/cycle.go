package g1

import (
	"slices"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// startMarking takes the snapshot, at the end of a young pause.
func (h *heap) startMarking() mutator.Work {
	for i := range h.regions.all {
		r := &h.regions.all[i]
		if h.marker.Limits[i] = region.Nil; r.isOld() {
			h.marker.Limits[i] = r.Top()
		} else if r.kind() == survivor && h.world.Fault != NoRootRegionScan {
			h.rootRegions = append(h.rootRegions, r.Used())
		}
	}
	h.marking = true
	h.cycles.Begin()
	return h.marker.GreyRoots()
}

// cycle stops at the first phase that finds it has been abandoned.
func (h *heap) cycle() {
	_ = h.scanRootRegions() && (!h.parts.concurrentMarking || h.concurrentMark()) && h.pause(mutator.Remark, h.remark) &&
		h.rebuild() && h.pause(mutator.Cleanup, h.cleanup) &&
		h.marker.ClearConcurrently(h.cycles.Background, "concurrent-clear", h.world.Arena.Span)
}

// walk has gang advance through spans, a step at a time, until they are empty or stop is true. It reports which.
func walk(gang *sched.Gang, spans *[]region.Span, stop func() bool, work *mutator.Work, step func(worker int, s region.Span, work *mutator.Work) region.Ref) bool {
	parts := make([]mutator.Work, len(*spans))
	gang.Each(len(*spans), func(worker, i int) {
		for s := &(*spans)[i]; !s.Empty() && !stop(); {
			piece, _ := s.Cut(stepWords)
			s.Start = step(worker, piece, &parts[i])
		}
	})
	work.Add(mutator.Total(parts))
	*spans = slices.DeleteFunc(*spans, region.Span.Empty)
	return len(*spans) == 0
}

func (h *heap) greyFrom(worker int, s region.Span, work *mutator.Work) region.Ref {
	return h.marker.Worker(worker).GreyFrom(s, work)
}

func (h *heap) scanRootRegions() bool {
	return h.cycles.Phase("concurrent-scan-root-regions", func(work *mutator.Work) bool {
		return walk(h.concurrent, &h.rootRegions, h.cycles.Interrupted, work, h.greyFrom)
	})
}

// finishRootRegions does what is left of that scan, since the survivors are about to move.
func (h *heap) finishRootRegions() {
	if len(h.rootRegions) > 0 {
		h.world.Phase("scan-root-regions", func() (work mutator.Work) {
			walk(h.parallel, &h.rootRegions, func() bool { return false }, &work, h.greyFrom)
			return work
		})
	}
}

// logsPerStep is how many full logs marking takes between looks at the safepoint.
const logsPerStep = 2

func (h *heap) concurrentMark() bool {
	return h.cycles.Phase("concurrent-mark", func(work *mutator.Work) bool {
		logs := 0
		for logs < logsPerStep && h.snapshotLog.Take(h.marker.Grey) {
			logs++
		}
		return h.marker.Step(h.cycles.Background, h.concurrent, work) && logs < logsPerStep
	})
}

// pause runs the remark or the cleanup, as soon as the pause goal allows.
func (h *heap) pause(kind mutator.Kind, f func()) bool {
	machine := h.world.Machine
	if delay := h.policy.delay(kind, machine.Now()); delay > 0 {
		h.cycles.Sleep(delay)
	}
	return h.cycles.Pause(func() {
		h.world.Collection(kind, markingCycle, func(c *mutator.Collection) {
			f()
			h.policy.cyclePause(kind, c.Start, machine.Now())
		})
	})
}

func (h *heap) remark() {
	if h.world.Fault != RemarkSkipsLogs {
		h.snapshotLog.Drain(h.marker.Grey)
	}
	h.marker.Conclude(false)
	h.marking, h.scrubbing = false, true
	h.world.Phase("select-regions", h.selectRegions)
}

// selectRegions frees the regions in which nothing lives, and starts remembered
// sets for those that a mixed pause or eager reclaim might take.
func (h *heap) selectRegions() (work mutator.Work) {
	arena := h.world.Arena
	h.parallel.Each(len(h.regions.all), func(_, i int) {
		if r := &h.regions.all[i]; r.kind() == old {
			tams := max(h.marker.Limits[i], r.Start)
			r.live = h.marker.Bits.Count(region.Span{Start: r.Start, End: tams}) + region.Words(r.Top()-tams)
			h.world.Machine.Work(sched.TableWord, int(r.Words()/region.BitmapWords))
		}
	})
	for i := range h.regions.all {
		switch r := &h.regions.all[i]; {
		case r.startsHumongous() && h.marker.White(r.object):
			work.Bytes += arena.Size(r.object).Bytes()
			h.releaseHumongous(r.object)
		case r.kind() == old && r.live == 0:
			work.Bytes += r.Used().Bytes()
			h.release(r)
		case r.kind() == humongous && !arena.Shape(r.object).HasRefs() && !h.beingCleared(r.object):
			if r.startsHumongous() && !r.complete {
				h.tracking = append(h.tracking, r)
			}
		case r.isOld():
			h.toRebuild = append(h.toRebuild, r.Used())
			if r.kind() == old && r != h.old.current.Load() && !r.popular && h.policy.isCandidate(r.live) {
				h.tracking = append(h.tracking, r)
			}
		}
	}
	isOld := func(r *heapRegion) bool { return r.kind() == old }
	if olds := slices.DeleteFunc(slices.Clone(h.tracking), func(r *heapRegion) bool { return !isOld(r) }); !h.policy.worthMixing(h.costsOf(olds)) {
		h.tracking = slices.DeleteFunc(h.tracking, isOld) // The cleanup would drop them, so spare the rebuild.
	}
	for _, r := range h.tracking {
		h.track(r)
	}
	return work
}

// beingCleared reports whether a humongous object has no references only because its allocation is not finished.
func (h *heap) beingCleared(object region.Ref) bool {
	return h.world.Class(h.world.Arena.Shape(object).Class()).Shape().HasRefs()
}

func (h *heap) rebuild() bool {
	return h.cycles.Phase("concurrent-rebuild", func(work *mutator.Work) bool {
		return walk(h.concurrent, &h.toRebuild, h.cycles.Interrupted, work, func(worker int, s region.Span, work *mutator.Work) region.Ref {
			r, recorder := h.regionOf(s.Start), &h.recorders[worker]
			if r.kind() == old {
				h.scrub(r, s)
			}
			if len(h.tracking) > 0 {
				recorder.prepare(h)
				recorder.note(h, recorder.scanner.Slots(s, h.liveFilter()), nil)
				recorder.flush(h)
				work.Bytes += s.Bytes()
				h.world.Machine.Work(sched.ScanCard, int(s.Words()/remset.CardWords))
			}
			h.world.Machine.Work(sched.TableWord, int(s.Words()/region.BitmapWords)+1)
			return s.End
		})
	})
}

// scrub turns the dead runs that start in s into fillers.
func (h *heap) scrub(r *heapRegion, s region.Span) {
	bits, tams := h.marker.Bits, h.marker.Limits[r.index]
	r.walking.Lock()
	defer r.walking.Unlock()
	if s.End = min(s.End, tams); s.Start > r.Start && s.Start < s.End && !bits.Get(s.Start-1) {
		s.Start = bits.NextSet(s) // That run began earlier.
	}
	for s.Start = bits.NextClear(s); s.Start < s.End; s.Start = bits.NextClear(s) {
		dead := region.Span{Start: s.Start, End: bits.NextSet(region.Span{Start: s.Start, End: tams})}
		h.world.Check.Freed(dead)
		h.world.Arena.Fill(dead)
		h.offsets.Record(dead)
		s.Start = dead.End
	}
}

// cleanup ranks the candidates by garbage for each predicted millisecond.
func (h *heap) cleanup() {
	h.scrubbing = false
	for _, r := range h.tracking {
		if r.complete = true; r.kind() == old {
			h.candidates = append(h.candidates, r)
		}
	}
	h.tracking = nil
	h.rankCandidates()
	h.surveyRemsets()
	if h.popularCards > 0 {
		h.popularFirst()
	}
	h.world.Log.Info("marking ends", zap.Int("candidates", len(h.candidates)))
	if !h.policy.worthMixing(h.costsOf(h.candidates)) {
		h.dropCandidates("what there is to reclaim is within G1HeapWastePercent")
	}
	h.policy.markingEnded(len(h.candidates), h.world.Machine.Now())
}
