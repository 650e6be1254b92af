package remset_test

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func newArena(t *testing.T) *region.Arena {
	a, err := region.NewLazyArena(4 * region.MiB)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestACardSetHoldsWhatWasAddedAsAListOrAsBits(t *testing.T) {
	a := newArena(t)
	first, end := remset.Cards(a.Span)
	cards := rapid.Map(rapid.OneOf(rapid.IntRange(int(first), int(first)+20), rapid.IntRange(int(first), int(end)-1)),
		func(n int) remset.Card { return remset.Card(n) })
	rapid.Check(t, func(t *rapid.T) {
		set, model := remset.NewCardSet(sched.Real(), a), map[remset.Card]bool{}
		for range 30 {
			if rapid.IntRange(0, 15).Draw(t, "clear") == 7 {
				set.Clear()
				clear(model)
			}
			added := rapid.SliceOfN(cards, 0, 30).Draw(t, "added")
			set.Add(added)
			for _, c := range added {
				model[c] = true
			}
			entries, probe := slices.Sorted(set.All()), cards.Draw(t, "probe")
			if set.Len() != len(entries) || set.Has(probe) != model[probe] || !slices.Equal(slices.Compact(entries), slices.Sorted(maps.Keys(model))) {
				t.Fatalf("%d entries, %v; want %v", set.Len(), entries, model)
			}
		}
	})
}

func TestOffsetsFindTheBlockThatCoversEachCard(t *testing.T) {
	a := newArena(t)
	offsets := remset.NewOffsets(a)
	rapid.Check(t, func(t *rapid.T) {
		var blocks []region.Span
		top := a.Start
		for _, size := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(1, 70), rapid.IntRange(1, 1000)), 1, 40).Draw(t, "sizes") {
			block := top.Extent(region.Words(size))
			offsets.Record(block)
			blocks, top = append(blocks, block), block.End
		}
		free := rapid.SampledFrom(blocks).Draw(t, "free")
		offsets.Forget(free)
		offsets.RecordFree(free)
		for c, end := remset.Cards(region.Span{Start: a.Start, End: top}); c < end; c++ {
			card := c.Span()
			want := blocks[slices.IndexFunc(blocks, func(b region.Span) bool { return b.Contains(card.Start) })].Start
			if want == free.Start && card.End < free.End {
				want = region.Nil // There is nothing on it to walk.
			}
			if got := offsets[c]; got != want {
				t.Fatalf("card %v starts at %v, want %v", card, got, want)
			}
		}
	})
}

func TestAQueueDeliversEachReferenceOnce(t *testing.T) {
	const loggers, each = 3, 1000
	machine := sched.Real()
	queue, gang, seen := remset.NewQueue(machine, 7), machine.NewGang("logger", loggers+1), map[region.Ref]int{}
	visit := func(r region.Ref) { seen[r]++ }
	err := machine.Run("marker", func() {
		gang.Run(func(worker int) {
			log := queue.NewLog()
			for i := range each {
				if worker == loggers {
					queue.Take(visit)
				} else {
					log.Add(region.Ref(worker*each + i))
				}
			}
		})
		queue.Drain(visit)
	})
	if err != nil || len(seen) != loggers*each || slices.Max(slices.Collect(maps.Values(seen))) != 1 {
		t.Errorf("%d references: %v", len(seen), err)
	}
}
