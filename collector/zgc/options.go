package zgc

import (
	"fmt"
	"math/bits"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/mark"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

const (
	leastPage = 512 * region.Bytes(1) // One word of the mark bitmap.
	usualPage = 2 * region.MiB
	// usualPages is the fewest that a default page size leaves. With fewer, part-full pages waste much of the heap.
	usualPages = 128
	leastPages = 8
	// maxHeap is what a Ref reaches beside the colour bits.
	maxHeap = (region.Bytes(1)<<region.ColourShift - region.Bytes(region.Origin)) * 8
)

var (
	generational = option.Bool("ZGenerational", true, "Keep young and old pages apart, and collect the young alone")
	pageBytes    = option.Size("ZPageSize", 0, leastPage, 32*region.MiB, "The size of a page, a power of two; an object over half of it takes whole pages").
			Derived("2m; less if the heap is under 256m")
	tenuringThreshold = option.Int("ZTenuringThreshold", 2, 0, int(old-eden-1), "How many cycles an object survives and stays young")
	logSize           = option.Int("ZMarkBufferSize", 512, 1, 1<<20, "Entries in a mutator's log of objects to mark")

	fragmentationLimit = option.Float("ZFragmentationLimit", 5, 0, 100, "The share of garbage that a page may keep, in percent").
				Derived("5 for old pages; 25 with one generation")
	youngCompactionLimit = option.Float("ZYoungCompactionLimit", 25, 0, 100, "The share of garbage that a young page may keep, in percent")
	stressInPlace        = option.Bool("ZStressRelocateInPlace", false, "Have the collector's threads compact every chosen page in place")

	spikeTolerance     = option.Float("ZAllocationSpikeTolerance", 2, 0, 1000, "Start a cycle early enough for this many times the usual rate of allocation")
	collectionInterval = option.Float("ZCollectionInterval", 0, 0, 1e6, "The most seconds between major cycles; 0 is no limit")
	proactive          = option.Bool("ZProactive", true, "Start a major cycle when it would cost under 2% of the time")
)

func options() option.List {
	return option.List{
		kit.ParallelGCThreads.Info, kit.ConcGCThreads.Info, mark.StackSize.Info,
		generational.Info, pageBytes.Info, tenuringThreshold.Info, logSize.Info,
		fragmentationLimit.Info, youngCompactionLimit.Info, stressInPlace.Info,
		spikeTolerance.Info, collectionInterval.Info, proactive.Info,
	}
}

func pageSize(w *mutator.World) (region.Bytes, error) {
	capacity := w.Arena.Capacity()
	if capacity > maxHeap {
		return 0, fmt.Errorf("zgc cannot use a heap of %v: colours take three bits of a reference, which leaves %v", capacity, maxHeap/region.MiB*region.MiB)
	}
	floor := func(n region.Bytes) region.Bytes { return 1 << (bits.Len64(uint64(n)) - 1) }
	size := pageBytes.Or(w.Options, min(max(floor(capacity/usualPages), leastPage), usualPage))
	if size != floor(size) || size > capacity/leastPages {
		return 0, fmt.Errorf("ZPageSize cannot be %v: it takes a power of two, up to %v in this heap", size, floor(capacity/leastPages))
	}
	return size, nil
}

func stress(_ region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	s := d.Buffers()
	s[generational.Name] = d.Of("true", "true", "false")
	s[pageBytes.Name] = d.Of("512", "1k", "2k")
	s[logSize.Name] = d.Of("1", "4", "64")
	s[fragmentationLimit.Name] = d.Of("0", "25")
	s[stressInPlace.Name] = d.Of("false", "false", "true")
	s[spikeTolerance.Name] = d.Of("0", "2", "1000")
	s[kit.ParallelGCThreads.Name] = d.Of("1", "2")
	s[kit.ConcGCThreads.Name] = d.Of("1", "1", "2")
	s[mark.StackSize.Name] = d.Of("2", "8", "1000")
	if s[generational.Name] == "true" {
		s[tenuringThreshold.Name] = d.Of("0", "0", "1", "2")
		s[youngCompactionLimit.Name] = d.Of("0", "25", "100")
	}
	return s
}
