package cms

import (
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const hour = 3_600_000 // In milliseconds.

var (
	initiatingOccupancy = option.Int("CMSInitiatingOccupancyFraction", -1, -1, 100, "The share of old in use that starts a cycle; -1 derives it from CMSTriggerRatio")
	triggerRatio        = option.Percent("CMSTriggerRatio", 80, "That share is otherwise 60 plus this share of 40")
	bootstrapOccupancy  = option.Percent("CMSBootstrapOccupancy", 50, "The share that starts the first cycle")
	occupancyOnly       = option.Bool("UseCMSInitiatingOccupancyOnly", false, "Do not start cycles on a forecast")
	waitDuration        = option.Int("CMSWaitDuration", 2000, 1, hour, "Milliseconds between looks at old when no young collection prompts one")
	expAvgFactor        = option.Percent("CMSExpAvgFactor", 50, "The weight of the latest sample in the forecast")
	safetyFactor        = option.Percent("CMSIncrementalSafetyFactor", 10, "The share of free space that the forecast does not count on")

	precleaningEnabled  = option.Bool("CMSPrecleaningEnabled", true, "Rescan dirty cards concurrently before the remark")
	precleanIter        = option.Int("CMSPrecleanIter", 3, 1, 9, "The most passes over the mod-union table in a round")
	precleanThreshold   = option.Int("CMSPrecleanThreshold", 1000, 0, 1<<30, "A pass with no more cards than this is the last")
	remarkEdenSize      = option.Size("CMSScheduleRemarkEdenSizeThreshold", 2*region.MiB, 0, region.MaxHeap, "With no more than this in eden, abortable preclean is skipped")
	remarkPenetration   = option.Percent("CMSScheduleRemarkEdenPenetration", 50, "The share of eden in use at which the remark is aimed")
	remarkSamplingRatio = option.Int("CMSScheduleRemarkSamplingRatio", 5, 1, 100, "Unless eden is this many times emptier when precleaning begins, the remark waits for a young collection")
	maxAbortableTime    = option.Int("CMSMaxAbortablePrecleanTime", 5000, 0, hour, "The most milliseconds of abortable preclean")
	maxAbortableLoops   = option.Int("CMSMaxAbortablePrecleanLoops", 0, 0, 1<<30, "Its most rounds; 0 is no limit")
	abortableMinWork    = option.Int("CMSAbortablePrecleanMinWorkPerIteration", 100, 0, 1<<30, "It sleeps after a round with fewer cards")
	abortableWait       = option.Int("CMSAbortablePrecleanWaitMillis", 100, 0, hour, "For this many milliseconds")

	scavengeBeforeRemark = option.Bool("CMSScavengeBeforeRemark", false, "Begin the remark pause with a young collection")
)

func options() option.List {
	return option.List{
		generation.UseParNew.Info, kit.ParallelGCThreads.Info, kit.ConcGCThreads.Info, kit.ExplicitGCInvokesConcurrent.Info,
		evacuate.YoungPLABSize.Info, evacuate.OldPLABSize.Info,
		initiatingOccupancy.Info, triggerRatio.Info, bootstrapOccupancy.Info, occupancyOnly.Info, waitDuration.Info,
		expAvgFactor.Info, safetyFactor.Info, precleaningEnabled.Info, precleanIter.Info, precleanThreshold.Info,
		remarkEdenSize.Info, remarkPenetration.Info, remarkSamplingRatio.Info, maxAbortableTime.Info, maxAbortableLoops.Info,
		abortableMinWork.Info, abortableWait.Info, scavengeBeforeRemark.Info,
	}
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d, s := kit.Dice(pick), generation.Stress(heap, pick)
	s[kit.ParallelGCThreads.Name] = d.Of("1", "2", "3")
	s[generation.UseParNew.Name] = d.Of("true", "true", "true", "false")
	s[kit.ConcGCThreads.Name] = d.Of("1", "1", "2")
	s[kit.ExplicitGCInvokesConcurrent.Name] = d.Of("true", "true", "false")
	s[evacuate.YoungPLABSize.Name] = d.Of("4", "32")
	s[evacuate.OldPLABSize.Name] = d.Of("4", "32")
	s[initiatingOccupancy.Name] = d.Of("0", "0", "0", "50")
	s[waitDuration.Name] = d.Of("1", "1", "2000")
	s[remarkEdenSize.Name] = d.Of("0", "2m")
	s[maxAbortableLoops.Name] = d.Of("1", "3")
	s[abortableWait.Name] = d.Of("0", "1")
	s[scavengeBeforeRemark.Name] = d.Of("false", "false", "false", "true")
	return s
}
