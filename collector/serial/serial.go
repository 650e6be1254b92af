// Package serial is HotSpot's Serial collector: generation scavenging (Ungar, 1984)
// over a mark-compact old generation, on one thread, with the world stopped.
//
//  1. When eden is full, a young collection copies what the roots and marked cards
//     reach into a survivor space, or into old once it has reached the tenuring threshold.
//  2. When old may not have room for that, or turns out not to, a full collection
//     marks the whole heap and slides it together, leaving some dead wood.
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
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/remset"
)

// Spec registers the collector.
var Spec = collector.Spec{
	Name:    "serial",
	Summary: "copying young generation over a mark-compact old one, on one thread",
	Flag:    "UseSerialGC",
	Options: slices.Concat(generation.Options(), compact.AllowanceOptions()),
	Faults:  []*mutator.Fault{kit.NoCardMark, evacuate.NoPromotionCard, mutator.RawCopy, compact.StaleRoots},
	New:     newHeap,
	Stress:  generation.Stress,
	Paths:   []string{"young", "full", "promotion-failed", "last-ditch-collection", compact.DeadWood, "references", mark.Overflows},
}

func newHeap(w *mutator.World) (mutator.Collector, error) {
	layout, err := generation.NewLayout(w, region.MaxHeap)
	if err != nil {
		return nil, err
	}
	offsets, alone := remset.NewOffsets(w.Arena), kit.Alone(w)
	// With one worker, a buffer is all that is free.
	old := generation.NewTenured(w, layout.Old, offsets, layout.Old.Words())
	old.Allowance = compact.NewAllowance(w.Options, layout.Old.Words())
	return generation.New(w, generation.Config{
		Layout: layout, Offsets: offsets, Marks: region.NewBitmap(w.Arena),
		Old: old, SurvivorPLAB: layout.Survivors[0].Words(),
		YoungGang: alone, FullGang: alone,
		MaxTenuring:     predict.MaxTenuringThreshold.In(w.Options),
		PromotionWeight: 10,
	}), nil
}
