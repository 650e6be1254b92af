package immix

import (
	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// whyDefragment returns the reason to defragment, if there is one.
func (h *heap) whyDefragment(cause mutator.Cause) string {
	switch {
	case !h.defrag:
	case cause != mutator.AllocationFailure:
		return string(cause)
	case h.space.starved || h.space.holeWords > 0 && h.space.taken < h.nursery:
		return "the allocators could not use the holes"
	case h.freeAfterLast < h.defragBelow+region.Words(h.space.headroom)*h.blocks.Words():
		return "the last collection freed too little"
	}
	return ""
}

// raiseHeadroom follows a sweep. It leaves room for need words.
func (h *heap) raiseHeadroom(need region.Words) {
	s, size := h.space, h.blocks.Words()
	var trapped region.Words
	for _, b := range s.table {
		if worthEmptying(b.live, size) {
			trapped += size - b.live - b.free
		}
	}
	s.headroom = max(h.leastHeadroom, int(headroomFor(s.room(), trapped, h.defragBelow)/size))
	if !s.fits(need) {
		s.headroom = h.leastHeadroom
	}
}

// candidates chooses the blocks to empty, by what the last sweep found, and keeps copies out of them.
func (h *heap) candidates(cause mutator.Cause) []candidate {
	why, s := h.whyDefragment(cause), h.space
	if why == "" {
		return nil
	}
	var live, used int64 = 0, 1
	for _, b := range s.table {
		if b.live > 0 {
			live, used = live+int64(b.live), used+int64(h.blocks.Words())
		}
	}
	h.ranking = h.ranking[:0]
	for i, b := range s.table {
		if !worthEmptying(b.live, h.blocks.Words()) {
			continue
		}
		c := candidate{index: i, holes: len(b.holes), live: b.live}
		if b.open {
			c.open = b.free
		} else { // Its holes have been filled since, and will be about as live as the other blocks.
			c.live += region.Words(int64(b.free) * live / used)
		}
		h.ranking = append(h.ranking, c)
	}
	room := s.room()
	chosen := choose(h.ranking, h.order, room)
	for _, c := range chosen {
		if b := &s.table[c.index]; b.open {
			s.close(b)
		}
	}
	h.world.Machine.Work(sched.FreeChunk, len(h.ranking))
	h.world.Count(CandidateBlocks, int64(len(chosen)))
	h.world.Log.Info("defragmenting", zap.String("reason", why), zap.Int("fragmented_blocks", len(h.ranking)),
		zap.Int("candidates", len(chosen)), zap.Int("headroom_blocks", s.headroom), zap.Int64("room_bytes", int64(room.Bytes())))
	return chosen
}

// snapshot records the blocks once the candidates are chosen. Their live words are those of the last sweep.
func (h *heap) snapshot() {
	s, size := h.space, h.blocks.Words().Bytes()
	var large map[int]region.Bytes
	h.world.Snapshot(len(s.table), func(i int) mutator.RegionState {
		if i == 0 {
			large = s.largeByBlock()
		}
		state := mutator.RegionState{Kind: "free", Live: -1, Cards: -1, Chosen: h.tracer.moving[i]}
		switch b := s.table[i]; {
		case large[i] > 0:
			state.Kind, state.Used = "humongous", large[i]
		case b.live > 0:
			state.Kind, state.Used, state.Live = "old", size, b.live.Bytes()
			if b.open {
				state.Used -= b.free.Bytes()
			}
		case b.used:
			state.Kind, state.Used = "eden", size
		}
		if state.Chosen {
			state.Reason = "ranked first by " + h.order
		}
		return state
	})
}

// largeByBlock returns what large objects take of each block that they touch.
func (s *space) largeByBlock() map[int]region.Bytes {
	taken := map[int]region.Bytes{}
	for _, pages := range s.largeObjects {
		for !pages.Empty() {
			i := int(s.blocks.Index(pages.Start))
			var part region.Span
			part, pages = pages.Cut(region.Words(s.blocks.Region(i).End - pages.Start))
			taken[i] += part.Bytes()
		}
	}
	return taken
}
