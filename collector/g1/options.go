package g1

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const hour = 3_600_000 // In milliseconds.

var (
	maxPause       = option.Int("MaxGCPauseMillis", 200, 1, hour, "The pause goal, in milliseconds")
	pauseInterval  = option.Int("GCPauseIntervalMillis", 0, 2, 2*hour, "The window in which pauses should add up to no more than the goal").Derived("the goal + 1")
	heapRegionSize = option.Size("G1HeapRegionSize", 0, region.KiB, 512*region.MiB, "The size of a region, a power of two").
			Derived("heap / 2048, from 1m to 32m; less if the heap is under 16m")
	confidence        = option.Percent("G1ConfidencePercent", 50, "The margin of a prediction, as a share of a standard deviation")
	newSizePercent    = option.Percent("G1NewSizePercent", 5, "The least young size, as a share of the heap; unless it is given, the goal overrides it")
	maxNewSizePercent = option.Percent("G1MaxNewSizePercent", 60, "The greatest young size")
	reservePercent    = option.Int("G1ReservePercent", 10, 0, 50, "The share of the heap kept free against evacuation failure")

	initiatingOccupancy = option.Percent("InitiatingHeapOccupancyPercent", 45, "The share of the heap in old regions that starts marking")
	adaptiveIHOP        = option.Bool("G1UseAdaptiveIHOP", true, "Adapt that share to the marking time and the rate at which old fills")
	ihopSamples         = option.Int("G1AdaptiveIHOPNumInitialSamples", 3, 1, 1000, "Cycles before it adapts")
	satbBufferSize      = option.Int("G1SATBBufferSize", 1024, 1, 1<<20, "Entries in a mutator's log of overwritten references")

	liveThreshold     = option.Percent("G1MixedGCLiveThresholdPercent", 85, "An old region with less than this share live is a candidate")
	mixedCountTarget  = option.Int("G1MixedGCCountTarget", 8, 1, 1<<20, "The most mixed pauses after a marking; unless it is given, the goal overrides it")
	oldSetLimit       = option.Percent("G1OldCSetRegionThresholdPercent", 10, "The most old regions in a pause, as a share of the heap")
	heapWaste         = option.Percent("G1HeapWastePercent", 5, "Mixed pauses end when no more than this share of the heap is left to reclaim")
	refineShare       = option.Percent("G1RSetUpdatingPauseTimePercent", 10, "The share of the goal that dirty cards may take before they are refined concurrently")
	eagerReclaimLimit = option.Int("G1EagerReclaimRemSetThreshold", 32, 0, 1<<20, "A humongous primitive array with no more remembered cards can be freed by any pause")

	regionRanking = option.Choice("G1RegionRanking", "The order in which mixed pauses take old regions", "efficiency", "least-live", "random")
)

func options() option.List {
	return option.List{
		kit.ParallelGCThreads.Info, kit.ConcGCThreads.Info, kit.ExplicitGCInvokesConcurrent.Info,
		evacuate.YoungPLABSize.Info, evacuate.OldPLABSize.Info, mark.StackSize.Info,
		maxPause.Info, pauseInterval.Info, heapRegionSize.Info, confidence.Info, newSizePercent.Info, maxNewSizePercent.Info,
		reservePercent.Info, initiatingOccupancy.Info, adaptiveIHOP.Info, ihopSamples.Info, satbBufferSize.Info,
		liveThreshold.Info, mixedCountTarget.Info, oldSetLimit.Info, heapWaste.Info, refineShare.Info, eagerReclaimLimit.Info, regionRanking.Info,
		concurrentMarking.Info, generational.Info, predictRemsets.Info, popularCards.Info,
	}
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	s := d.Buffers()
	s[heapRegionSize.Name] = d.Of("1k", "1k", "2k")
	s[predict.MaxNewSize.Name] = d.Part(heap, 2, 8, 16)
	s[predict.MaxTenuringThreshold.Name] = d.Of("0", "0", "1", "3")
	s[kit.ParallelGCThreads.Name] = d.Of("1", "2", "3")
	s[kit.ConcGCThreads.Name] = d.Of("1", "1", "2")
	s[kit.ExplicitGCInvokesConcurrent.Name] = d.Of("true", "true", "false")
	s[evacuate.YoungPLABSize.Name] = d.Of("4", "32")
	s[evacuate.OldPLABSize.Name] = d.Of("4", "32")
	s[mark.StackSize.Name] = d.Of("2", "8", "1000")
	s[initiatingOccupancy.Name] = d.Of("0", "0", "0", "45")
	s[adaptiveIHOP.Name] = "false"
	s[satbBufferSize.Name] = d.Of("1", "4", "64")
	s[reservePercent.Name] = d.Of("0", "10")
	s[liveThreshold.Name] = d.Of("85", "100")
	s[heapWaste.Name] = "0"
	s[refineShare.Name] = d.Of("0", "0", "10")
	stressParts(d, s)
	return s
}
