package study

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

func ms(v float64) results.Opt[time.Duration] { return results.Known(time.Duration(v * 1e6)) }

// repeats returns a successful run for each wall time.
func repeats(collector string, walls ...float64) []*Run {
	var runs []*Run
	for i, wall := range walls {
		runs = append(runs, &Run{Rows: &results.Set{}, Run: results.Run{
			RunID: i + 1, Collector: collector, Workload: "cache", Clock: results.ClockReal, Status: results.StatusOK, Host: "a",
			HeapBytes: results.Known[int64](64 << 20), Size: results.Known[int64](9), Repeat: results.Known(i), Wall: ms(wall),
			Options: map[string]string{"UseTLAB": "true"}, Parameters: map[string]string{"live": "8m"},
		}})
	}
	return runs
}

func with(runs []*Run, change func(*Run)) []*Run {
	for _, r := range runs {
		change(r)
	}
	return runs
}

func analyse(groups ...[]*Run) []*Study { return Analyse(slices.Concat(groups...), stats.Goal{}) }

func TestUnlikeConditionsOrWorkAreNeverCompared(t *testing.T) {
	for name, change := range map[string]func(*Run){
		"clock=sim":   func(r *Run) { r.Clock = results.ClockSim },
		"host=b":      func(r *Run) { r.Host = "b" },
		"cores=8":     func(r *Run) { r.Cores = results.Known(8) },
		"verified":    func(r *Run) { r.Verify = true },
		"fault=lost":  func(r *Run) { r.Fault = "lost" },
		"profile=cpu": func(r *Run) { r.Profile = "cpu" },
		"safepoint":   func(r *Run) { r.SafepointExcluded = true },
		"mutators=4":  func(r *Run) { r.Mutators = results.Known(4) },
		"live=1g":     func(r *Run) { r.Parameters["live"] = "1g" },
	} {
		studies := analyse(repeats("g1", 10, 12), with(repeats("g1", 50), change))
		if len(studies) != 2 {
			t.Errorf("%s: %d studies", name, len(studies))
		} else if mean := studies[0].Configs[0].Results[Wall].Mean.Value; mean != 11 || !strings.Contains(studies[1].Name, name) {
			t.Errorf("%s: mean %v, and the other study is named %q", name, mean, studies[1].Name)
		}
	}
}

func TestUnlikeSettingsAreComparedButNotPooled(t *testing.T) {
	for label, change := range map[string]func(*Run){
		"g1 UseTLAB=false": func(r *Run) { r.Options["UseTLAB"] = "false" },
		"g1 gc_threads=3":  func(r *Run) { r.GCThreads = results.Known(3) },
		"g1 build=new":     func(r *Run) { r.Build = "new" },
	} {
		configs := analyse(repeats("g1", 10, 11), with(repeats("g1", 50, 51), change))[0].Configs
		if last := configs[len(configs)-1]; last.Label != label || last.Variant != 1 || last.Results[Wall].Verdict != Worse {
			t.Errorf("%s: got %+v", label, last)
		}
	}
}

func TestADefaultThatFollowsTheHeapKeepsOneLine(t *testing.T) {
	larger := with(repeats("g1", 5), func(r *Run) { r.HeapBytes, r.Options["NewSize"] = results.Known[int64](1<<30), "300m" })
	s := analyse(larger, repeats("g1", 10))[0]
	if len(s.Heaps) != 2 || s.Configs[0].Label != "g1" || s.Configs[1].Label != "g1" || s.Configs[1].First() != larger[0] {
		t.Errorf("got %+v and %+v", s.Configs[0], s.Configs[1])
	}
}

func TestVerdicts(t *testing.T) {
	s := analyse(repeats("a", 99, 100, 101), repeats("b", 100, 102, 104), repeats("c", 199, 200, 201), repeats("d", 300))[0]
	for i, want := range []Verdict{Best, WithinNoise, Worse, Unrepeated} {
		if got := s.Configs[i].Results[Wall].Verdict; got != want {
			t.Errorf("%s is %q, want %q", s.Configs[i].Label, got, want)
		}
	}
	if ratio := s.Configs[2].Results[Wall].Ratio; ratio.Value != 2 || math.Abs(ratio.HalfWidth()-0.0556) > 1e-3 {
		t.Errorf("the ratio is %+v", ratio)
	}
}

func TestAFailedRunTaintsItsRepeats(t *testing.T) {
	for name, change := range map[string]func(*Run){
		"with its settings": func(r *Run) { r.Status = results.StatusOOM },
		"without its settings": func(r *Run) {
			r.Status, r.Options, r.Parameters, r.Size = results.StatusCrashed, nil, nil, results.Opt[int64]{}
		},
	} {
		studies := analyse(with(repeats("g1", 1), change), repeats("cms", 20, 21), repeats("g1", 10, 12), repeats("serial", 30, 31))
		g1, cms := studies[0].Configs[0], studies[0].Configs[1]
		if result := g1.Results[Wall]; len(studies) != 1 || len(g1.Failed()) != 1 || result.Mean.Value != 11 || result.Verdict != Unranked {
			t.Errorf("%s: %d studies, and g1 is %+v", name, len(studies), g1)
		}
		if cms.Results[Wall].Verdict != Best || g1.Label != "g1" {
			t.Errorf("%s: cms is %+v beside %s", name, cms.Results[Wall], g1.Label)
		}
	}
}

func TestARunWithNoSettingsJoinsTheRightStudy(t *testing.T) {
	live := func(size string) func(*Run) {
		return func(r *Run) { r.Parameters["live"], r.Varied = size, map[string]string{"live": size} }
	}
	lost := with(repeats("cms", 1), func(r *Run) { live("2m")(r); r.Status, r.Parameters = results.StatusTimeout, nil })
	verified := with(repeats("g1", 9), func(r *Run) { live("2m")(r); r.Verify = true })
	studies := analyse(with(repeats("g1", 5), live("1m")), verified, with(repeats("g1", 7), live("2m")), lost)
	if len(studies) != 3 || lost[0].Config.Study != studies[2] {
		t.Errorf("of %d studies it joined %q", len(studies), lost[0].Config.Study.Name)
	}
}

func TestAnUnknownValueLeavesNoMean(t *testing.T) {
	runs := repeats("g1", 10, 12)
	runs[0].CPU = ms(3)
	if result, ok := analyse(runs)[0].Configs[0].Results[CPU]; ok {
		t.Errorf("the CPU time of one run passed for both: %+v", result)
	}
}

func TestExactCopiesAreNoEvidence(t *testing.T) {
	simulated := with(repeats("g1", 10, 10, 10), func(r *Run) { r.Clock = results.ClockSim })
	copied := with(repeats("g1", 10, 12), func(r *Run) { r.FolderIndex = 1 })
	studies := analyse(simulated, repeats("g1", 10, 12), copied)
	if sim, measured := studies[0].Configs[0], studies[1].Configs[0]; sim.Results[Wall].Mean.Bounded() || len(measured.Counted) != 2 {
		t.Errorf("counted %d simulated and %d real runs", len(sim.Counted), len(measured.Counted))
	}
}

func TestOverheadSpansHeapSizes(t *testing.T) {
	tight := with(repeats("g1", 150), func(r *Run) { r.PauseTotal = ms(30) })
	roomy := with(repeats("serial", 110), func(r *Run) { r.PauseTotal, r.HeapBytes = ms(10), results.Known[int64](1<<30) })
	configs := analyse(tight, roomy)[0].Configs
	if a, b := configs[0].Overheads[Wall].Value, configs[1].Overheads[Wall].Value; a != 1.5 || b != 1.1 {
		t.Errorf("the overheads are %v and %v", a, b)
	}
}

func TestPercentilesAreMeansOfEachRuns(t *testing.T) {
	runs := repeats("g1", 100, 100)
	runs[0].Rows.Pauses = []results.Pause{{Start: ms(10), Duration: 10 * time.Millisecond}}
	runs[1].Rows.Pauses = slices.Repeat([]results.Pause{{Start: ms(10), Duration: 2 * time.Millisecond}}, 9)
	c := analyse(runs)[0].Configs[0]
	whole := c.Utilisation[len(c.Utilisation)-1]
	if median := c.Percentiles[Pauses][0].Mean.Value; median != 6 || whole.Window != 100*time.Millisecond || math.Abs(whole.MMU.Value-0.94) > 1e-9 {
		t.Errorf("the median is %v, and the utilisation %+v", median, whole)
	}
}

func TestLogsAreNeitherPooledNorRanked(t *testing.T) {
	logs := with(repeats("g1", 10, 20), func(r *Run) { r.Clock, r.Repeat = results.ClockLog, results.Opt[int]{} })
	configs := analyse(logs)[0].Configs
	if len(configs) != 2 || configs[0].Results[Wall].Verdict != Unranked || configs[0].Label == configs[1].Label {
		t.Errorf("got %+v", configs)
	}
}

func TestDifferentAnswersAreNoticed(t *testing.T) {
	answer := func(sum results.Checksum) func(*Run) { return func(r *Run) { r.Checksum = results.Known(sum) } }
	if got := analyse(with(repeats("g1", 1, 2), answer(7)))[0].Disagreement(); got != "" {
		t.Error(got)
	}
	if got := analyse(with(repeats("g1", 1), answer(7)), with(repeats("cms", 1), answer(8)))[0].Disagreement(); !strings.Contains(got, "(cms) has checksum") {
		t.Errorf("got %q", got)
	}
}
