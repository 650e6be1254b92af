package g1

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/remset"
	"github.com/gcrig/gcrig/sched"
)

// This file takes G1 apart, as Zhao and Blackburn did (VEE 2020), to show what each part does.

var (
	concurrentMarking = option.Bool("G1ConcurrentMarking", true, "Mark beside the mutators; if not, the remark pause does it all")
	generational      = option.Bool("G1Generational", true, "Evacuate eden in every pause; if not, its regions become old where they are")
	predictRemsets    = option.Bool("G1PredictRememberedSets", true, "Count an old region's remembered cards in its predicted cost")
)

// parts says which parts are in use.
type parts struct {
	concurrentMarking, generational, predictRemsets bool
}

func newParts(s *option.Set) parts {
	return parts{concurrentMarking.In(s), generational.In(s), predictRemsets.In(s)}
}

func stressParts(d kit.Dice, s map[string]string) {
	s[concurrentMarking.Name] = d.Of("true", "true", "true", "true", "true", "true", "true", "false")
	s[generational.Name] = d.Of("true", "true", "true", "true", "true", "true", "true", "false")
	s[popularCards.Name] = d.Of("0", "0", "1", "2")
}

// adoptEden makes the eden regions old, garbage and all. Stores into them had no
// barrier, so their cards are dirty if any remembered set could be missing an entry.
func (h *heap) adoptEden() (work mutator.Work) {
	edens, mem, tracked := h.eden.taken, h.world.Arena.Memory, false
	for _, flags := range h.flags {
		tracked = tracked || flags&evacuate.Tracked != 0
	}
	h.parallel.Each(len(edens), func(_, i int) {
		objects := 0
		for rest := edens[i].Used(); !rest.Empty(); objects++ {
			object := rest.Start.Extent(mem.Size(rest.Start))
			h.offsets.Record(object)
			rest.Start = object.End
		}
		h.world.Machine.Work(sched.WalkObject, objects)
	})
	for _, r := range edens {
		h.become(r, old)
		if work.Bytes += r.Used().Bytes(); tracked {
			h.cards.Load().primary.Set(r.Used(), remset.Dirty)
		}
	}
	h.eden.reset()
	return work
}

// The counters of remembered sets. They are read at each cleanup, when the sets are complete.
const (
	cleanups          = "cleanups"
	rememberedCards   = "remembered-cards"           // In all sets, summed over cleanups.
	largestRemembered = "largest-remembered-set"     // Its cards, summed likewise.
	rememberedPeak    = "remembered-sets-peak-bytes" // The most memory that they have held.
)

// surveyRemsets counts the remembered sets.
func (h *heap) surveyRemsets() {
	total, largest := 0, 0
	for _, r := range h.candidates {
		total, largest = total+r.remset.Len(), max(largest, r.remset.Len())
	}
	growth := max(0, h.MetadataBytes()-h.remsetPeak)
	h.remsetPeak += growth
	h.world.Count(cleanups, 1)
	h.world.Count(rememberedCards, int64(total))
	h.world.Count(largestRemembered, int64(largest))
	h.world.Count(rememberedPeak, int64(growth))
}
