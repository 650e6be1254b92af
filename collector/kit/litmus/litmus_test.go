package litmus_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/cms"
	"github.com/gcrig/gcrig/collector/g1"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/kit/evacuate"
	"github.com/gcrig/gcrig/collector/kit/generation"
	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/collector/kit/sweep"
	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/collector/serial"
	"github.com/gcrig/gcrig/mutator"
)

type options = map[string]string

// setup promotes at the first collection, and starts a cycle only when the script asks.
func setup(spec collector.Spec, more options) litmus.Setup {
	values := options{"MaxTenuringThreshold": "0", "MaxNewSize": "128k"}
	if spec.Name != "serial" {
		values["ExplicitGCInvokesConcurrent"] = "true"
	}
	maps.Copy(values, more)
	return litmus.Setup{Collector: spec, Options: values}
}

// Parts of the names of the collectors' own invariants.
const (
	blackToWhite = "cover black-to-white references"
	remembered   = "cards or remembered sets cover"
	walkable     = "the heap is walkable"
)

// Each scenario passes under the correct collector, and breaks the named invariant with the fault.
func TestScenarios(t *testing.T) {
	ageing := options{"MaxTenuringThreshold": "1"}
	for _, c := range []struct {
		name      string
		script    func(*litmus.Scene)
		collector collector.Spec
		options   options
		fault     *mutator.Fault
		broken    string
	}{
		{"weak read during marking", weakReadAt(markBegins), g1.Spec, nil, mutator.NoKeepAlive, verify.MarkingComplete},
		{"weak read during marking", weakReadAt(markBegins), cms.Spec, nil, cms.RemarkSkipsRoots, verify.MarkingComplete},
		{"null store", nullStore, g1.Spec, nil, g1.NullStoreUnlogged, verify.MarkingComplete},
		{"null store", nullStore, cms.Spec, nil, cms.RemarkSkipsRoots, verify.MarkingComplete},
		{"root-to-root hand-off", handOff, g1.Spec, nil, kit.NoSATBBarrier, verify.MarkingComplete},
		{"root-to-root hand-off", handOff, cms.Spec, nil, cms.RemarkSkipsRoots, verify.MarkingComplete},
		{"work left after termination", weakReadAt(markEnds), g1.Spec, nil, g1.RemarkSkipsLogs, verify.MarkingComplete},
		{"work left after termination", storeAfterPreclean, cms.Spec, nil, kit.NoCardMark, blackToWhite},
		{"bulk copy into old", copyIntoOld, serial.Spec, nil, mutator.RawCopy, generation.CardsInvariant},
		{"bulk copy into old", copyIntoOld, cms.Spec, nil, mutator.RawCopy, generation.CardsInvariant},
		{"bulk copy into old", copyIntoOld, g1.Spec, nil, mutator.RawCopy, remembered},
		{"bulk copy during marking", copyDuringMarking, cms.Spec, nil, mutator.RawCopy, blackToWhite},
		{"bulk copy during marking", copyDuringMarking, g1.Spec, nil, mutator.RawCopy, verify.MarkingComplete},
		{"card mark against precleaning", storeAgainstPreclean, cms.Spec, nil, generation.CardBeforeStore, blackToWhite},
		{"card mark against refinement", storeAgainstRefinement, g1.Spec, options{"G1RSetUpdatingPauseTimePercent": "0"}, nil, ""},
		{"half-built object", allocateBeforeSweep, cms.Spec, options{"PretenureSizeThreshold": "1k", "UseTLAB": "false"}, sweep.LateHeader, walkable},
		{"half-built array", pauseWhileClearing, serial.Spec, nil, nil, ""},
		{"half-built array", pauseWhileClearing, cms.Spec, nil, nil, ""},
		{"half-built array", pauseWhileClearing, g1.Spec, nil, nil, ""},
		{"evacuation failure", failEvacuation, g1.Spec, options{"NewSize": "640k", "MaxNewSize": "640k", "G1ReservePercent": "0"}, g1.FailedRegionLosesCards, remembered},
		{"two workers reach one object", raceToForward, cms.Spec, nil, evacuate.ForwardTwice, verify.GraphPreserved},
		{"two workers reach one object", raceToForward, g1.Spec, nil, evacuate.ForwardTwice, verify.GraphPreserved},
		{"stale snapshot", reuseLoggedRegion, g1.Spec, nil, g1.StaleSnapshot, verify.MarkingComplete},
		{"young collection during marking", youngAfterStore, cms.Spec, nil, cms.NoModUnion, blackToWhite},
		{"store while a card is scanned", storeDuringCardScan, cms.Spec, nil, cms.CleanAfterScan, blackToWhite},
		{"allocation before the sweep", allocateBeforeSweep, cms.Spec, options{"PretenureSizeThreshold": "1k", "UseTLAB": "false"}, sweep.AllocateWhite, verify.ValidReferences},
		{"only a survivor refers to it", behindSurvivor, g1.Spec, ageing, g1.NoRootRegionScan, verify.MarkingComplete},
		{"promotion ahead of a child", promoteParent, serial.Spec, ageing, evacuate.NoPromotionCard, generation.CardsInvariant},
		{"promotion ahead of a child", promoteParent, g1.Spec, ageing, evacuate.NoPromotionCard, remembered},
	} {
		t.Run(c.name+"/"+c.collector.Name, func(t *testing.T) {
			s := setup(c.collector, c.options)
			s.Fault = c.fault
			if err := s.Prove(c.script, c.broken); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAPointThatIsNeverReachedFailsTheScript(t *testing.T) {
	err := setup(serial.Spec, nil).Run(func(s *litmus.Scene) { s.Hold(markBegins).Await() })
	if err == nil || !strings.Contains(err.Error(), markBegins) {
		t.Errorf("got %v", err)
	}
}

func TestG1CountsAnAbandonedCycleOnce(t *testing.T) {
	err := setup(g1.Spec, nil).Run(func(s *litmus.Scene) {
		marking, cycle := cycleAt(s, markBegins)
		for range 2 {
			s.World().Collector().Collect(s.Mutator, mutator.LastDitch)
		}
		finish(s, marking, cycle)
		s.Expect(s.World().Timeline().Counters["abandoned-cycles"] == 1, "one abandoned cycle")
	})
	if err != nil {
		t.Error(err)
	}
}
