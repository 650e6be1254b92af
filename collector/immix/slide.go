package immix

import (
	"sort"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// move is where a block or a large object goes.
type move struct {
	from    region.Span
	to      region.Ref
	isBlock bool
}

// slideFor moves the blocks and large objects to the bottom of the heap, if that
// makes room for need words. A JVM reserves far more addresses than its heap, so any
// free pages serve a large object; here they must be neighbours. Blocks move whole,
// holes and all, so this cures no fragmentation within them.
func (h *heap) slideFor(need region.Words) {
	s := h.space
	moves, top := s.planSlide()
	if need < h.large {
		need = h.blocks.Words()
	}
	need = s.wholePages(need)
	if room := region.Words(s.end() - top); room < need || s.pool.blocksIn(top.Extent(room-need)) < s.headroom {
		return
	}
	h.world.Log.Info("sliding blocks together", zap.Int64("needed_bytes", int64(need.Bytes())),
		zap.Int64("scattered_bytes", int64(s.pool.words.Bytes())))
	h.world.Phase("slide-blocks", func() mutator.Work {
		moved := s.apply(moves)
		h.world.Count(mutator.CopiedBytes, int64(moved.Bytes()))
		h.world.Check.Freed(region.Span{Start: top, End: s.end()})
		return mutator.Work{Objects: h.tracer.redirect(moves), Bytes: moved.Bytes()}
	})
	h.sweep()
}

// planSlide returns the moves in address order, and where the last one ends.
func (s *space) planSlide() (moves []move, top region.Ref) {
	top = region.Origin
	for from, isBlock := range s.occupied {
		if isBlock {
			top = s.blocks.Region(s.pool.firstBlock(top)).Start
		}
		moves = append(moves, move{from, top, isBlock})
		top = top.Plus(from.Words())
	}
	return moves, top
}

func (s *space) apply(moves []move) (moved region.Words) {
	s.largeObjects = s.largeObjects[:0]
	for _, m := range moves {
		if !m.isBlock {
			s.largeObjects = append(s.largeObjects, m.to.Extent(m.from.Words()))
		}
		if m.to == m.from.Start {
			continue
		}
		s.world.Arena.Copy(m.to, m.from.Start, m.from.Words())
		moved += m.from.Words()
		if m.isBlock {
			to, from := int(s.blocks.Index(m.to)), int(s.blocks.Index(m.from.Start))
			s.table[to], s.table[from] = s.table[from], block{}
			copy(s.marksOf(to), s.marksOf(from))
			clear(s.marksOf(from))
		}
	}
	s.world.Machine.Work(sched.CopyWord, int(moved))
	return moved
}

// redirect updates every reference after the moves, by a trace on one thread, and returns the objects that it met.
func (t *tracer) redirect(moves []move) (objects int64) {
	t.unmarkObjects()
	mem, slots := t.world.Arena.Memory, 0
	var stack []region.Ref
	follow := func(old region.Ref) region.Ref {
		m := moves[sort.Search(len(moves), func(i int) bool { return moves[i].from.End > old })]
		r := m.to + (old - m.from.Start)
		if !t.marked(r) {
			mem.SetHeader(r, mem.Shape(r).Header(t.stamp))
			stack = append(stack, r)
		}
		return r
	}
	for root := range t.world.Roots {
		*root = follow(*root)
	}
	for root := range t.world.WeakRoots {
		*root = follow(*root)
	}
	for ; len(stack) > 0; objects++ {
		r := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for slot, end := mem.Slots(r, mem.Shape(r)); slot < end; slot++ {
			if old := mem.Slot(slot).Ref(); old != region.Nil {
				mem.SetSlot(slot, follow(old).Slot())
				slots++
			}
		}
	}
	t.world.Machine.Work(sched.MarkObject, int(objects))
	t.world.Machine.Work(sched.AdjustSlot, slots)
	return objects
}
