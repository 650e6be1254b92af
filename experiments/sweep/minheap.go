package sweep

import (
	"context"
	"fmt"
	"sort"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// The search tries only the sizes on a ladder, 3% to 6% apart, so that it
// comes to the same answer even if the live data varies a little.
const rungsPerDoubling = 16

func rung(i int) region.Bytes {
	return (region.MinHeap / rungsPerDoubling * region.Bytes(rungsPerDoubling+i%rungsPerDoubling)) << (i / rungsPerDoubling)
}

// searchLadder returns the lowest rung that fits, or 0 if none does. It starts from a guess.
func searchLadder(guess region.Bytes, fits func(region.Bytes) bool) region.Bytes {
	low, high := 0, 0
	for rung(high) < guess {
		high++
	}
	for !fits(rung(high)) {
		if rung(high) >= region.MaxHeap {
			return 0
		}
		for low = high + 1; high < low-1+rungsPerDoubling && rung(high) < region.MaxHeap; {
			high++
		}
	}
	return rung(low + sort.Search(high-low, func(i int) bool { return fits(rung(low + i)) }))
}

// Just above its live data a heap fits in name only, and a probe would take hours.
// It thrashes if a series of full collections gains less than a share of it each.
const (
	thrashSeries  = 16
	thrashPercent = 5
)

func stopThrashing(w *mutator.World) {
	var allocated []region.Bytes // At each full collection.
	w.Watch = func(event string) {
		if event != string(mutator.Full) {
			return
		}
		allocated = append(allocated, w.Allocated())
		last := len(allocated) - 1
		if last >= thrashSeries && allocated[last]-allocated[last-thrashSeries] < thrashSeries*thrashPercent*w.Arena.Capacity()/100 {
			w.Machine.Halt(&mutator.OutOfMemory{Reason: "full collections gain too little"})
		}
	}
}

// findMinimum searches for the least heap in which r.Minimum completes.
func (s *Sweep) findMinimum(ctx context.Context, r plan.Run) (region.Bytes, error) {
	resolved, err := r.Minimum.Resolve(s.plan.Known)
	if err != nil {
		return 0, err
	}
	probe := job{Run: plan.Run{Config: *r.Minimum, Timeout: r.Timeout}, Build: s.manifest.Build.ID}
	var last outcome
	fitted := false
	least := searchLadder(resolved.Heap, func(heap region.Bytes) bool {
		if err != nil {
			return false
		}
		probe.Config.Heap = heap
		switch last, err = launch(ctx, probe); {
		case err != nil:
		case last.Status == results.StatusCrashed || last.Status == results.StatusCorrupt:
			err = fmt.Errorf("%w: in the search for the minimum heap, %v: %s", ErrFailed, probe.Run, last.Error)
		case last.Status == results.StatusTimeout && !fitted:
			err = fmt.Errorf("in the search for the minimum heap, %v reached the time limit: raise the plan's timeout", probe.Run)
		}
		fitted = fitted || last.Status == results.StatusOK
		return last.Status == results.StatusOK
	})
	if err == nil && least == 0 {
		err = fmt.Errorf("%s completes in no heap: %s", plan.Describe(*r.Minimum), last.Error)
	}
	return least, err
}

// multiple returns factor times a minimum heap, in whole KiB.
func multiple(minimum region.Bytes, factor float64) region.Bytes {
	heap := region.Bytes(float64(minimum)*factor+0.5) / region.KiB * region.KiB
	return min(max(heap, region.MinHeap), region.MaxHeap)
}
