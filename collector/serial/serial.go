// Package serial is HotSpot's Serial collector: generation scavenging (Ungar, 1984)
// over a mark-compact old generation, on one thread, with the world stopped.
//
//  1. When eden is full, a young collection copies what the roots and marked cards
//     reach into a survivor space, or into old once it has reached the tenuring threshold.
//  2. When old may not have room for that, or turns out not to, a full collection
//     marks the whole heap and slides it together, leaving some dead wood.
//
// With UseParNewGC, all workers share the young collections.
//
// It departs from HotSpot in its mechanisms only: it copies depth-first, marks a
// card only for a young value, and compacts in one pass.
package serial

import (
	"slices"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/compact"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

const cards, objects = "cards", "objects"

var rememberedSet = option.Choice("RememberedSet", "How old-to-young references are found: by a card table, or a list of the old objects that have one", cards, objects)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "serial",
	Summary: "copying young generation over a mark-compact old one, on one thread",
	Flag:    "UseSerialGC",
	Options: slices.Concat(generation.Options(), compact.AllowanceOptions(), option.List{
		rememberedSet.Info, generation.UseParNew.Info, kit.ParallelGCThreads.Info, evacuate.YoungPLABSize.Info, evacuate.OldPLABSize.Info,
	}),
	GangSwitch: generation.UseParNew.Info,
	Faults:     []*mutator.Fault{kit.NoCardMark, evacuate.NoPromotionCard, mutator.RawCopy, compact.StaleRoots, generation.ForgetRemembered},
	FaultModes: map[*mutator.Fault]option.Mode{evacuate.NoPromotionCard: rememberedSet.Is(cards), generation.ForgetRemembered: rememberedSet.Is(objects)},
	New:        newHeap,
	Stress:     stress,
	Paths: []string{
		"young", "full", "promotion-failed", "last-ditch-collection", "references", "scan-cards",
		generation.ScanRemembered, generation.SurvivorOverflows, compact.DeadWood, mark.Overflows,
	},
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	s := w.Options
	layout, err := generation.NewLayout(w, region.MaxHeap)
	if err != nil {
		return nil, err
	}
	// With one worker, a buffer is all that is free.
	alone := kit.Alone(w)
	young, survivorPLAB, oldPLAB := alone, layout.Survivors[0].Words(), layout.Old.Words()
	if generation.UseParNew.In(s) {
		young = kit.ParallelGang(w)
		survivorPLAB, oldPLAB = region.Words(evacuate.YoungPLABSize.Or(s, 1024)), region.Words(evacuate.OldPLABSize.In(s))
	}
	offsets := remset.NewOffsets(w.Arena)
	old := generation.NewTenured(w, layout.Old, offsets, oldPLAB)
	old.Allowance = compact.NewAllowance(s, layout.Old.Words())
	return generation.New(w, generation.Config{
		Layout: layout, Old: old, Offsets: offsets, Marks: region.NewBitmap(w.Arena),
		YoungGang: young, FullGang: alone, SurvivorPLAB: survivorPLAB, RememberObjects: rememberedSet.In(s) == objects,
		MaxTenuring: predict.MaxTenuringThreshold.In(s), PromotionWeight: 10,
	}), nil
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d, s := kit.Dice(pick), generation.Stress(heap, pick)
	s[rememberedSet.Name] = d.Of(cards, cards, objects)
	if pick(4) == 0 {
		s[generation.UseParNew.Name], s[kit.ParallelGCThreads.Name] = "true", d.Of("2", "3")
		s[evacuate.YoungPLABSize.Name], s[evacuate.OldPLABSize.Name] = d.Of("4", "32"), d.Of("4", "32")
	}
	return s
}
