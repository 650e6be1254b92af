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
	Counting        = option.Choice("RCCounting", "Count the net change to each object once an epoch, or every store as it happens", coalescing, immediate)
	CycleCollection = option.Choice("RCCycles", "How dead cycles are found when the heap is full", trialDeletion, backupTrace, never)
	EpochSize       = option.Size("RCEpochSize", 0, 8, region.MaxHeap, "The allocation after which roots are counted and the dead are freed").
			Derived("the heap / 32")
	CountBits     = option.Int("RCCountBits", countBits, 1, countBits, "The width of a count, which sticks at its greatest value until a backup trace")
	LazyModBuffer = option.Bool("RCLazyModBuffer", true, "Count a new object's fields only once something refers to it")
	BornDead      = option.Bool("RCBornDead", true, "Treat a new object as dead until something refers to it, so most need no freeing").
			Derived("as RCLazyModBuffer")
	BatchCandidates = option.Bool("RCBatchCandidates", true, "Take each pass of trial deletion over all candidates; if not, one at a time, as Lins did")
)

func options() option.List {
	return append(sweep.HeapOptions(),
		Counting.Info, CycleCollection.Info, EpochSize.Info, CountBits.Info, LazyModBuffer.Info, BornDead.Info, BatchCandidates.Info)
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
		immediate: Counting.In(o) == immediate, cycles: CycleCollection.In(o), stuck: countMask,
		epochSize: EpochSize.Or(o, w.Arena.Capacity()/32).Words(),
	}
	switch s.cycles {
	case trialDeletion:
		s.batch = BatchCandidates.In(o)
	case backupTrace:
		s.stuck = 1<<CountBits.In(o) - 1
	}
	if !s.immediate {
		s.lazy = LazyModBuffer.In(o)
		s.bornDead = BornDead.Or(o, s.lazy)
	}
	if s.bornDead && !s.lazy {
		return s, errors.New("RCBornDead needs RCLazyModBuffer: the fields of a dead object are not counted")
	}
	return s, nil
}

func stress(heap region.Bytes, pick func(int) int) map[string]string {
	d := kit.Dice(pick)
	s := sweep.HeapStress(d)
	s[EpochSize.Name] = d.Part(heap, 1, 8, 64, 256)
	s[CycleCollection.Name] = d.Of(trialDeletion, trialDeletion, trialDeletion, backupTrace, backupTrace, never)
	switch s[CycleCollection.Name] {
	case trialDeletion:
		s[BatchCandidates.Name] = d.Of("true", "true", "false")
	case backupTrace:
		s[CountBits.Name] = d.Of("1", "2", "3", "20")
	}
	switch d(5) {
	case 0, 1:
		s[Counting.Name] = immediate
	case 2:
		s[LazyModBuffer.Name] = "false"
	case 3:
		s[BornDead.Name] = "false"
	}
	return s
}
