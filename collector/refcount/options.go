package refcount

import (
	"errors"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// The ways of counting, and of collecting cycles.
const (
	coalescing = "coalescing"
	immediate  = "immediate"

	trialDeletion = "trial-deletion"
	backupTrace   = "trace"
	never         = "none"
)

// The collector's options.
var (
	counting        = option.Choice("RCCounting", "Count the net change to each object once an epoch, or every store as it happens", coalescing, immediate)
	cycleCollection = option.Choice("RCCycles", "How dead cycles are found when the heap is full", trialDeletion, backupTrace, never)
	epochSize       = option.Size("RCEpochSize", 0, 8, region.MaxHeap, "The allocation after which roots are counted and the dead are freed").
			Derived("the heap / 32")
	countWidth    = option.Int("RCCountBits", countBits, 1, countBits, "The width of a count, which sticks at its greatest value until a backup trace")
	lazyModBuffer = option.Bool("RCLazyModBuffer", true, "Count a new object's fields only once something refers to it")
	bornDead      = option.Bool("RCBornDead", true, "Treat a new object as dead until something refers to it, so most need no freeing").
			Derived("as RCLazyModBuffer")
	batchCandidates = option.Bool("RCBatchCandidates", true, "Take each pass of trial deletion over all candidates; if not, one at a time, as Lins did")
)

func options() option.List {
	return append(sweep.HeapOptions(),
		counting.Info, cycleCollection.Info, epochSize.Info, countWidth.Info, lazyModBuffer.Info, bornDead.Info, batchCandidates.Info)
}

type settings struct {
	immediate, lazy, bornDead, batch bool
	cycles                           string
	epochSize                        region.Words
	stuck                            state // The greatest count.
}

func newSettings(w *mutator.World) (settings, error) {
	o := w.Options
	s := settings{
		immediate: counting.In(o) == immediate, cycles: cycleCollection.In(o), stuck: countMask,
		epochSize: epochSize.Or(o, w.Arena.Capacity()/32).Words(),
	}
	switch s.cycles {
	case trialDeletion:
		s.batch = batchCandidates.In(o)
	case backupTrace:
		s.stuck = 1<<countWidth.In(o) - 1
	}
	if !s.immediate {
		s.lazy = lazyModBuffer.In(o)
		s.bornDead = bornDead.Or(o, s.lazy)
	}
	if s.bornDead && !s.lazy {
		return s, errors.New("RCBornDead needs RCLazyModBuffer: the fields of a dead object are not counted")
	}
	return s, nil
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	s := sweep.HeapStress(d)
	s[epochSize.Name] = d.Part(heap, 1, 8, 64, 256)
	s[cycleCollection.Name] = d.Of(trialDeletion, trialDeletion, trialDeletion, backupTrace, backupTrace, never)
	switch s[cycleCollection.Name] {
	case trialDeletion:
		s[batchCandidates.Name] = d.Of("true", "true", "false")
	case backupTrace:
		s[countWidth.Name] = d.Of("1", "2", "3", "20")
	}
	switch d(5) {
	case 0, 1:
		s[counting.Name] = immediate
	case 2:
		s[lazyModBuffer.Name] = "false"
	case 3:
		s[bornDead.Name] = "false"
	}
	return s
}
