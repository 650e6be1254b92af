package marksweep

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// style is a way of keeping mutators from hiding objects.
type style string

const (
	none     style = "none"
	dijkstra style = "dijkstra"
	steele   style = "steele"
	yuasa    style = "yuasa"
)

// The options of concurrent marking.
var (
	markingBarrier = option.Choice("MarkingBarrier", "Mark beside the mutators under this barrier; none stops the world",
		string(none), string(dijkstra), string(steele), string(yuasa))
	allocateBlack = option.Bool("AllocateBlack", false, "Objects made during concurrent marking survive it").
			Derived("true under Yuasa's barrier")
	triggerPercent  = option.Percent("MarkingTriggerPercent", 50, "A cycle starts when this share of what the last collection left free is used")
	markingRounds   = option.Int("MarkingRounds", 3, 1, 1000, "The most times that the concurrent marker catches up with the barrier before the remark")
	measureFloating = option.Bool("MeasureFloatingGarbage", true, "Trace the heap again at each remark, outside the clocks, to count floating garbage")
)

var concurrently = markingBarrier.Is(string(dijkstra), string(steele), string(yuasa))

// The counters of concurrent marking. Each is a sum over the cycles.
const (
	Cycles           = "marking-cycles"
	MarkedBytes      = "marked-bytes"
	FloatingBytes    = "floating-bytes"      // Marked, and not reachable when marking ended.
	BarrierShades    = "barrier-shades"      // White objects that a barrier turned grey.
	RescannedObjects = "rescanned-objects"   // Black objects that a barrier turned grey.
	RescannedBytes   = "rescanned-bytes"     // Their size.
	RescannedRoots   = "rescanned-roots"     // Roots that a remark scanned.
	RemarkBytes      = "remark-marked-bytes" // What was left for a remark to mark.
)

func options() option.List {
	return append(sweep.HeapOptions(),
		kit.ParallelGCThreads.Info, kit.ConcGCThreads.Info, kit.ExplicitGCInvokesConcurrent.Info, mark.StackSize.Info,
		markingBarrier.Info, allocateBlack.Info, triggerPercent.Info, markingRounds.Info, measureFloating.Info)
}

func stress(_ region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	s := sweep.HeapStress(d)
	s[kit.ParallelGCThreads.Name] = d.Of("1", "2", "3")
	barrier := d.Of(string(none), string(dijkstra), string(steele), string(yuasa), string(yuasa))
	s[markingBarrier.Name] = barrier
	if barrier != string(none) {
		s[kit.ConcGCThreads.Name] = d.Of("1", "1", "2")
		s[kit.ExplicitGCInvokesConcurrent.Name] = d.Of("true", "true", "false")
		s[triggerPercent.Name] = d.Of("0", "0", "10", "50")
		s[markingRounds.Name] = d.Of("1", "3")
	}
	switch {
	case barrier == string(none):
		s[mark.StackSize.Name] = d.Of("2", "1000")
	case barrier != string(yuasa):
		s[allocateBlack.Name] = d.Of("true", "false")
	}
	return s
}
