package g1

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// This file puts the heap's state to the policy, acts on its answers and logs them.

func (h *heap) oldRegions() int { return h.count(old) + h.count(humongous) }

func (h *heap) costOf(r *heapRegion) oldRegion {
	cost := oldRegion{live: r.live, garbage: h.grid.Words() - r.live}
	if h.parts.predictRemsets {
		cost.cards = r.remset.Len()
	}
	return cost
}

func (h *heap) costsOf(regions []*heapRegion) []oldRegion {
	costs := make([]oldRegion, len(regions))
	for i, r := range regions {
		costs[i] = h.costOf(r)
	}
	return costs
}

// needsMarking reports whether old, with more regions, is past the threshold while no cycle is under way.
func (h *heap) needsMarking(more int) bool {
	return !h.cycles.Active() && len(h.candidates) == 0 && h.oldRegions()+more > h.policy.markingThreshold()
}

func (s *pauseSample) measure(c *mutator.Collection, set collectionSet, scan, copying mutator.Phase, result *evacuate.Result) {
	s.failed, s.scan, s.copying = c.Failed, scan, copying
	for _, r := range set.edens {
		s.edenSurvived = append(s.edenSurvived, result.ByRegion[r.index])
	}
	for _, r := range set.survivors {
		s.survivorSurvived += result.ByRegion[r.index]
	}
}

// learn ends an evacuation pause: it trains the policy and has it plan the next.
func (h *heap) learn(c *mutator.Collection, sample *pauseSample, result *evacuate.Result) {
	p := h.policy
	sample.leftMarked = h.markedCards()
	sample.end, sample.oldAfter = h.world.Machine.Now(), h.oldRegions()
	p.learn(sample)
	p.threshold = p.tenure(&result.Ages, region.Words(h.survivor.limit)*h.grid.Words())
	c.Tenuring = p.threshold
	if c.Kind == mutator.Mixed && !p.worthMixing(h.costsOf(h.candidates)) {
		h.dropCandidates("what is left to reclaim is within G1HeapWastePercent")
	}
	h.plan()
	if h.tracksOld() {
		h.refiner.add(sample.leftMarked)
	}
}

// plan decides what the next pause is, and when.
func (h *heap) plan() {
	if h.policy.markingDue = h.needsMarking(0); h.policy.markingDue {
		h.world.Log.Info("marking starts at the next pause: old is past the threshold",
			zap.Int("old_regions", h.oldRegions()), zap.Int("threshold_regions", h.policy.markingThreshold()))
	}
	reason := h.resizeEden()
	h.world.ResizeBuffers(h.edenWords())
	h.world.Log.Info("eden sized by "+reason, zap.Int("eden_regions", h.eden.limit), zap.Int("survivor_regions", h.count(survivor)),
		zap.Int("free_regions", h.count(free)), zap.Int("tenuring_threshold", h.policy.threshold))
}

func (h *heap) resizeEden() (reason string) {
	h.eden.limit, reason = h.policy.edenLength(youngState{
		free: h.count(free), survivors: h.count(survivor), survivorUsed: usedWords(h.survivor.taken), candidates: h.costsOf(h.candidates),
	})
	h.refiner.limit.Store(h.policy.affordableCards())
	return reason
}

// snapshot records the regions once the collection set is condemned. stopped says why no more old ones were.
func (h *heap) snapshot(stopped string) {
	h.world.Snapshot(len(h.regions.all), func(i int) mutator.RegionState {
		r := &h.regions.all[i]
		state := mutator.RegionState{Kind: r.kind().String(), Used: r.Used().Bytes(), Live: -1, Cards: -1, Chosen: h.flags[i]&evacuate.Condemned != 0}
		if r.complete {
			state.Cards = r.remset.Len()
		}
		switch {
		case r.kind() == old && r.complete:
			state.Live, state.Predicted, state.Reason = r.live.Bytes(), h.policy.predictOld(h.costOf(r)), "candidate left: "+stopped
			if state.Chosen {
				state.Reason = h.policy.rankedBy
			}
		case state.Chosen:
			state.Reason = "young"
		case r.kind() == old && h.flags[i]&evacuate.Tracked != 0:
			state.Live, state.Reason = r.live.Bytes(), "its remembered set is being rebuilt"
		}
		return state
	})
}
