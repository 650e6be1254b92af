package markcompact

import (
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// lisp2 is one classic compaction. An object's header holds its new address, so all
// addresses are computed before any is read, and all are read before any object moves.
type lisp2 struct {
	world  *mutator.World
	marker *mark.Marker
	used   region.Span
}

// slide returns the new end of the used part.
func (l lisp2) slide() region.Ref {
	w, top := l.world, l.used.Start
	w.Phase("compute-addresses", func() (work mutator.Work) {
		work.Objects = l.walk(func(object region.Span, shape region.Shape) {
			w.Arena.SetHeader(object.Start, shape.Header(uint32(top)))
			top = top.Plus(object.Words())
		})
		return work
	})
	w.Phase("adjust-pointers", l.adjust)
	w.Count(mutator.CopiedBytes, int64(w.Phase("move", l.move).Bytes))
	l.marker.Clear(l.used)
	w.Check.Freed(region.Span{Start: top, End: l.used.End})
	return top
}

func (l lisp2) adjust() (work mutator.Work) {
	w, mem, slots := l.world, l.world.Arena.Memory, 0
	forward := func(r region.Ref) region.Ref {
		if l.used.Contains(r) {
			return region.Ref(mem.Header(r).State())
		}
		return r
	}
	compact.UpdateRoots(w, forward)
	work.Objects = l.walk(func(object region.Span, shape region.Shape) {
		a, end := mem.Slots(object.Start, shape)
		for slots += int(end - a); a < end; a++ {
			mem.SetSlot(a, forward(mem.Slot(a).Ref()).Slot())
		}
	})
	w.Machine.Work(sched.AdjustSlot, slots)
	return work
}

func (l lisp2) move() (work mutator.Work) {
	mem := l.world.Arena.Memory
	work.Objects = l.walk(func(object region.Span, _ region.Shape) {
		if to := region.Ref(mem.Header(object.Start).State()); to != object.Start {
			mem.Copy(to, object.Start, object.Words())
			work.Bytes += object.Bytes()
		}
	})
	l.world.Machine.Work(sched.CopyWord, int(work.Bytes.Words()))
	return work
}

// walk visits the marked objects in address order, and counts them.
func (l lisp2) walk(visit func(region.Span, region.Shape)) (objects int64) {
	mem, bits := l.world.Arena.Memory, l.marker.Bits
	for run := bits.NextRun(l.used); !run.Empty(); run = bits.NextRun(region.Span{Start: run.End, End: l.used.End}) {
		for r := run.Start; r < run.End; objects++ {
			shape := mem.Shape(r)
			object := region.Span{Start: r, End: mem.After(r, shape)}
			visit(object, shape)
			r = object.End
		}
	}
	l.world.Machine.Work(sched.TableWord, int(l.used.Words()/region.BitmapWords))
	l.world.Machine.Work(sched.WalkObject, int(objects))
	return objects
}
