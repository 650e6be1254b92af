package semispace

import (
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// ScanStopsEarly is the fault of a loop whose bound is read once.
var ScanStopsEarly = &mutator.Fault{Name: "scan-stops-early", Effect: "Cheney's scan ends where the free pointer was when it began"}

// cheney is one breadth-first copy, and a mutator.Tracer. Its queue is the to-space
// itself: copies below scan are black, and those from there up to free are grey.
type cheney struct {
	world      *mutator.World
	mem        region.Memory
	from       region.Span
	scan, free region.Ref
	objects    int64
}

// copyBreadthFirst copies the live objects of from to consecutive places, and returns where they end.
func copyBreadthFirst(w *mutator.World, from region.Span, to region.Ref, clearSoft bool) region.Ref {
	c := &cheney{world: w, mem: w.Arena.Memory, from: from, scan: to, free: to}
	copied := func() region.Bytes { return region.Words(c.free - to).Bytes() }
	w.Phase("evacuate", func() mutator.Work {
		for root := range w.Roots {
			*root = c.Retain(*root)
		}
		c.Finish()
		return mutator.Work{Objects: c.objects, Bytes: copied()}
	})
	w.ProcessReferences(c, clearSoft)
	w.Count(mutator.CopiedBytes, int64(copied()))
	return c.free
}

// Finish scans until scan catches up with free.
func (c *cheney) Finish() {
	mem, start, bound := c.mem, c.scan, c.free
	early := c.world.Fault == ScanStopsEarly
	objects, far, previous := 0, 0, region.Nil
	for ; c.scan < c.free && (!early || c.scan < bound); objects++ {
		shape := mem.Shape(c.scan)
		for a, end := mem.Slots(c.scan, shape); a < end; a++ {
			if child := mem.Slot(a).Ref(); c.from.Contains(child) {
				mem.SetSlot(a, c.forward(child).Slot())
				if !child.Near(previous) {
					far++
				}
				previous = child
			}
		}
		c.scan = mem.After(c.scan, shape)
	}
	c.objects += int64(objects)
	c.world.Machine.Work(sched.CopyObject, objects)
	c.world.Machine.Work(sched.CopyWord, int(c.scan-start))
	c.world.Machine.Work(sched.FarVisit, far)
}

// forward returns the copy of r. The first visit makes it, and leaves its address in r.
func (c *cheney) forward(r region.Ref) region.Ref {
	header := c.mem.Header(r)
	if header.Forwarded() {
		return header.Forwardee()
	}
	to, size := c.free, c.mem.SizeOf(r, header.Shape())
	c.mem.Copy(to, r, size)
	c.mem.SetHeader(r, header.ForwardedTo(to))
	c.free = to.Plus(size)
	return to
}

func (c *cheney) Collects(r region.Ref) bool { return c.from.Contains(r) }

func (c *cheney) Find(r region.Ref) region.Ref {
	if c.Collects(r) && !c.mem.Header(r).Forwarded() {
		return region.Nil
	}
	return c.Retain(r)
}

func (c *cheney) Retain(r region.Ref) region.Ref {
	if c.Collects(r) {
		return c.forward(r)
	}
	return r
}
