package parallel

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// UseParallelOld chooses the old collector.
var UseParallelOld = option.Bool("UseParallelOldGC", true, "Compact with all workers and a dense prefix; if not, old is Serial's")

var (
	scavengeBeforeFull = option.Bool("ScavengeBeforeFullGC", true, "Answer the program's request with a scavenge and then a full collection")
	useAdaptiveSize    = option.Bool("UseAdaptiveSizePolicy", true, "Adapt the young spaces and the tenuring threshold")
	sizeWeight         = option.Percent("AdaptiveSizePolicyWeight", 10, "The weight of the latest sample in averages of sizes and of scavenges' pauses")
	timeWeight         = option.Percent("AdaptiveTimeWeight", 25, "Its weight in averages of costs")

	initialSurvivorRatio = option.Int("InitialSurvivorRatio", 8, 3, 1<<20, "The size of the young generation at first, in survivor spaces").Derived("8, or SurvivorRatio + 2")
	minSurvivorRatio     = option.Int("MinSurvivorRatio", 3, 3, 1<<20, "Its least size, in survivor spaces").Derived("3, or SurvivorRatio + 2")
	survivorPadding      = option.Int("SurvivorPadding", 3, 0, 100, "Deviations added to the average survival to size a survivor space")
	initialTenuring      = option.Int("InitialTenuringThreshold", 7, 0, predict.AgeLimit-1, "The first adaptive tenuring threshold").Derived("7, or MaxTenuringThreshold if that is less")
	thresholdTolerance   = option.Percent("ThresholdTolerance", 10, "By how much the costs of young and full collections must differ to move it")

	pauseGoal       = option.Int("MaxGCPauseMillis", 0, 1, 3_600_000, "Shrink eden while scavenges take longer than this").Derived("no limit")
	timeRatio       = option.Int("GCTimeRatio", 99, 0, 1<<20, "Grow eden while the program has less than this many times the collector's time")
	pausePadding    = option.Int("PausePadding", 1, 0, 100, "Deviations added to the average pause")
	edenIncrement   = option.Percent("YoungGenerationSizeIncrement", 20, "The share by which eden grows in one step")
	edenSupplement  = option.Percent("YoungGenerationSizeSupplement", 80, "What is added to that at first")
	supplementDecay = option.Int("YoungGenerationSizeSupplementDecay", 8, 1, 1<<20, "Scavenges after which the supplement halves")
	decrementScale  = option.Int("AdaptiveSizeDecrementScaleFactor", 4, 1, 1<<20, "How many times smaller a step down is than a step up")

	firstMaximal    = option.Int("HeapFirstMaximumCompactionCount", 3, 0, 1<<30, "The number of the first full collection that leaves no dead wood")
	maximalInterval = option.Int("HeapMaximumCompactionInterval", 20, 0, 1<<30, "The most full collections between two that leave none")
	maximalOnSystem = option.Bool("UseMaximumCompactionOnSystemGC", true, "Leave none when the program asks for a collection")
)

func options() option.List {
	return option.List{
		kit.ParallelGCThreads.Info, evacuate.YoungPLABSize.Info, evacuate.OldPLABSize.Info,
		UseParallelOld.Info, scavengeBeforeFull.Info, useAdaptiveSize.Info, sizeWeight.Info, timeWeight.Info,
		initialSurvivorRatio.Info, minSurvivorRatio.Info, survivorPadding.Info, initialTenuring.Info, thresholdTolerance.Info,
		pauseGoal.Info, timeRatio.Info, pausePadding.Info, edenIncrement.Info, edenSupplement.Info, supplementDecay.Info, decrementScale.Info,
		firstMaximal.Info, maximalInterval.Info, maximalOnSystem.Info,
	}
}

// survivorParts reads a ratio of the young generation to a survivor space, for which SurvivorRatio can stand in.
func survivorParts(s *option.Set, ratio option.Option[int]) int {
	if predict.SurvivorRatio.Given(s) && !ratio.Given(s) {
		return ratio.Settle(s, predict.SurvivorRatio.In(s)+2)
	}
	return ratio.In(s)
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d, s := kit.Dice(pick), generation.PolicyStress(heap, pick)
	s[kit.ParallelGCThreads.Name] = d.Of("1", "2", "3", "4")
	s[evacuate.YoungPLABSize.Name] = d.Of("4", "32")
	s[evacuate.OldPLABSize.Name] = d.Of("4", "32")
	s[scavengeBeforeFull.Name] = d.Of("true", "false")
	switch pick(4) {
	case 0:
		s[useAdaptiveSize.Name] = "false"
	case 1:
		s[timeRatio.Name] = d.Of("0", "3")
	default:
		delete(s, predict.SurvivorRatio.Name)
	}
	if pick(4) == 0 {
		s[UseParallelOld.Name] = "false"
	} else {
		s[maximalOnSystem.Name] = d.Of("true", "false")
	}
	return s
}
