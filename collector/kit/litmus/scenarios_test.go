package litmus_test

import (
	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/remset"
)

const (
	markBegins = "concurrent-mark begins"
	markEnds   = "concurrent-mark ends"
)

// humongous is the length of a byte array that takes one of G1's 64 KiB regions to itself.
const humongous = 40 << 10

func cycleAt(s *litmus.Scene, point string) (*litmus.Hold, mutator.Thread) {
	hold := s.Hold(point)
	cycle := s.StartCycle()
	hold.Await()
	return hold, cycle
}

// finish ends the cycle, and has the heap verified once more.
func finish(s *litmus.Scene, hold *litmus.Hold, cycle mutator.Thread) {
	hold.Release()
	s.Join(cycle)
	s.Churn()
}

// hiding is a cycle that began with the old objects A -> X. X has been taken from A
// before the marker got there, so it is white and only a handle holds it.
type hiding struct {
	*litmus.Scene
	a     mutator.Root
	x     *mutator.Handle
	hold  *litmus.Hold
	cycle mutator.Thread
}

func hide(s *litmus.Scene) *hiding {
	h := &hiding{Scene: s, a: s.Push(s.New(s.Node))}
	s.NewInto(h.a, 0, s.Node)
	h.hold, h.cycle = cycleAt(s, markBegins)
	h.x = s.NewHandle(mutator.StaticRoot, s.Load(h.a.Get(), 0))
	s.Store(h.a.Get(), 0, mutator.Nil)
	return h
}

// putBack leaves X reachable only from A, which is black by now.
func (h *hiding) putBack(m *mutator.Mutator) {
	m.Store(h.a.Get(), 0, h.x.Get())
	h.x.Set(mutator.Nil)
}

func (h *hiding) advance(point string) { h.hold = h.hold.Advance(point) }

func (h *hiding) finish() { finish(h.Scene, h.hold, h.cycle) }

// JDK-7009266. At the end of marking, it is also Go issue 27993: the log that holds X is not full.
func weakReadAt(point string) func(*litmus.Scene) {
	return func(s *litmus.Scene) {
		weak := s.Push(s.NewReference(mutator.Weak, s.Push(s.New(s.Node)).Get(), nil))
		s.Churn()
		reference := weak.Get()
		s.DropRoots()
		weak = s.Push(reference)
		hold, cycle := cycleAt(s, point)
		x := s.Push(s.Referent(weak.Get()))
		finish(s, hold, cycle)
		s.Expect(x.Get() != mutator.Nil && s.Referent(weak.Get()) == x.Get(), "the reference to hold X still")
	}
}

// mmtk-openjdk pull request 311.
func nullStore(s *litmus.Scene) { hide(s).finish() }

// Go issue 17694: X passes from a mutator that then ends to one whose roots have been scanned.
func handOff(s *litmus.Scene) {
	h := hide(s)
	channel := s.NewHandle(mutator.StaticRoot, mutator.Nil)
	s.Join(s.Spawn(func(sender *mutator.Mutator) {
		sender.Push(h.x.Get())
		h.x.Set(mutator.Nil)
		channel.Set(sender.Pop())
	}))
	s.Push(channel.Get())
	s.Release(channel)
	h.finish()
}

// Go issue 27993, for a card barrier.
func storeAfterPreclean(s *litmus.Scene) {
	h := hide(s)
	h.advance("concurrent-preclean ends")
	h.putBack(s.Mutator)
	h.finish()
}

// Go issue 71228.
func copyIntoOld(s *litmus.Scene) {
	old := s.Push(s.NewRefs(1))
	s.Churn()
	young := s.Push(s.NewRefs(1))
	x := s.New(s.Node)
	s.StoreAt(young.Get(), 0, x)
	s.Copy(old, 0, young, 0, 1)
	s.Pop()
	s.Churn()
}

// Copies take X out of an array before the marker gets there, and put it back afterwards.
func copyDuringMarking(s *litmus.Scene) {
	array := s.Push(s.NewRefs(2))
	x := s.New(s.Node)
	s.StoreAt(array.Get(), 0, x)
	hold, cycle := cycleAt(s, markBegins)
	young := s.Push(s.Clone(array.Get()))
	s.Copy(array, 0, array, 1, 1)
	hold = hold.Advance(markEnds)
	s.Copy(array, 1, young, 0, 1)
	s.StoreAt(s.Pop(), 0, mutator.Nil)
	finish(s, hold, cycle)
}

// JDK-8079315: precleaning passes while a store is between its two halves.
func storeAgainstPreclean(s *litmus.Scene) {
	h := hide(s)
	h.advance("concurrent-preclean begins")
	halfway := s.Hold("card marked") // Only the faulty barrier has this point.
	storer := s.Spawn(h.putBack)
	halfway.Reached()
	h.advance("concurrent-preclean ends")
	halfway.Release()
	s.Join(storer)
	h.finish()
}

// JDK-8014555: stores land on cards that the refiner has swept, and on cards that it has yet to.
func storeAgainstRefinement(s *litmus.Scene) {
	const cards, slots = 100, 2 * remset.CardWords
	holder, first := s.Push(s.NewRefs(cards*slots)), s.Push(s.NewBytes(humongous))
	early, late := s.NewHandle(mutator.StaticRoot, s.NewBytes(humongous)), s.NewHandle(mutator.StaticRoot, s.NewBytes(humongous))
	refining := s.Hold("concurrent-refine")
	for card := range cards {
		s.StoreAt(holder.Get(), card*slots, first.Get())
	}
	refining.Await()
	s.StoreAt(holder.Get(), 1, early.Get())
	s.StoreAt(holder.Get(), (cards-1)*slots+1, late.Get())
	s.Release(early)
	s.Release(late)
	refining.Release()
	s.Settle()
	s.Churn()
}

// JDK-6948538: the sweep passes a block that is being allocated.
func allocateBeforeSweep(s *litmus.Scene) {
	hold, cycle := cycleAt(s, "concurrent-sweep begins")
	block, halfway := s.NewHandle(mutator.StaticRoot, mutator.Nil), s.Hold("block published") // Only the fault has this point.
	allocator := s.Spawn(func(m *mutator.Mutator) { block.Set(m.NewRefs(1000)) })
	halfway.Reached()
	hold = hold.Advance("concurrent-sweep ends")
	halfway.Release()
	s.Join(allocator)
	finish(s, hold, cycle)
}

// JDK-6991377: a collection meets an array of references whose memory is still partly poison.
func pauseWhileClearing(s *litmus.Scene) {
	const length = 25_000
	s.NewRefs(length)
	w := s.World()
	w.Collector().Collect(s.Mutator, mutator.LastDitch)
	array, clearing := s.NewHandle(mutator.StaticRoot, mutator.Nil), s.Hold("array part cleared")
	allocator := s.Spawn(func(m *mutator.Mutator) { array.Set(m.NewRefs(length)) })
	clearing.Await()
	cycle := s.StartCycle()
	s.Settle() // The pause now waits for the allocator's next poll.
	clearing.Release()
	s.Join(allocator)
	s.Join(cycle)
	s.Churn()
}

// JDK-8267073: every object in eden is live and refers to a region with a remembered set.
func failEvacuation(s *litmus.Scene) {
	target, list := s.Push(s.NewBytes(humongous)), s.Push(mutator.Nil)
	for s.World().PauseCount() == 0 {
		node := s.NewRefs(100)
		s.StoreAt(node, 0, list.Get())
		s.StoreAt(node, 1, target.Get())
		list.Set(node)
	}
	s.Expect(s.World().Timeline().Collections[0].Failed, "an evacuation failure")
}

// JDK-6994628. The list that leads to the array gives the second worker time to ask for work.
func raceToForward(s *litmus.Scene) {
	head, x := s.Push(s.NewRefs(8)), s.New(s.Node)
	for i := range 8 {
		s.StoreAt(head.Get(), i, x)
	}
	for range 4 {
		node := s.New(s.Node)
		s.Store(node, 0, head.Get())
		head.Set(node)
	}
	s.Linger("claim")
	s.Churn()
}

// JDK-8319671: a young pause frees two regions that a log refers to, and new objects take them.
func reuseLoggedRegion(s *litmus.Scene) {
	a := s.Push(s.New(s.Node))
	large := s.NewBytes(2 * humongous)
	s.Store(a.Get(), 0, large)
	hold, cycle := cycleAt(s, markBegins)
	s.Store(a.Get(), 0, mutator.Nil)
	s.Churn()
	s.Push(s.NewBytes(humongous))
	s.Expect(s.Push(s.NewBytes(humongous)).Get() == large.Plus(8<<10), "the second region to be used again")
	finish(s, hold, cycle)
}

func youngAfterStore(s *litmus.Scene) {
	h := hide(s)
	h.advance(markEnds)
	h.putBack(s.Mutator)
	s.Churn()
	h.finish()
}

func storeDuringCardScan(s *litmus.Scene) {
	h := hide(s)
	s.Store(h.a.Get(), 1, h.a.Get())
	h.advance("card scanned")
	h.putBack(s.Mutator)
	h.finish()
}

func behindSurvivor(s *litmus.Scene) {
	x := s.Push(s.New(s.Node))
	s.Churn()
	s.Churn()
	survivor := s.New(s.Node)
	s.Store(survivor, 0, x.Get())
	x.Set(survivor)
	s.Collect()
}

func promoteParent(s *litmus.Scene) {
	parent := s.Push(s.New(s.Node))
	s.Churn()
	s.NewInto(parent, 0, s.Node)
	s.Churn()
}
