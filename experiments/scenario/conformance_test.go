package scenario_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/scenario"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

func play(t *testing.T, text string, setup scenario.Setup) (events []scenario.Event, err error) {
	t.Helper()
	s, err := scenario.Parse("test", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	performance, err := s.Prepare(catalogue.Builtin(), setup)
	if err != nil {
		return nil, err
	}
	_, err = performance.Play(t.Context(), func(e scenario.Event) { events = append(events, e) })
	if err := performance.Close(); err != nil {
		t.Fatal(err)
	}
	return events[1:], err
}

func shippedText(t testing.TB, name string) string {
	t.Helper()
	text, err := scenario.Text(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// detail says how much of the collections a transcript has.
type detail int

const (
	printed detail = iota // None.
	pauses
	thresholds
)

// transcript gives each event in a few words, and a show as the MiB of each space.
func transcript(events []scenario.Event, d detail) (lines []string) {
	for _, e := range events {
		switch c := e.Collection; {
		case c == nil && e.Spaces == nil:
			lines = append(lines, e.Text)
		case c == nil:
			var used []string
			for _, s := range e.Spaces {
				used = append(used, fmt.Sprint(math.Round(float64(s.Used)/float64(region.MiB))))
			}
			lines = append(lines, strings.Join(used, "/"))
		case d == printed:
		case c.Failed:
			lines = append(lines, string(c.Kind)+" failed")
		case c.Cause == mutator.ConcurrentModeFailure:
			lines = append(lines, string(c.Cause))
		case d == thresholds:
			lines = append(lines, fmt.Sprint(c.Kind, " ", c.Tenuring))
		default:
			lines = append(lines, string(c.Kind))
		}
	}
	return lines
}

// observation is what HotSpot did with a shipped scenario: JDK 17, or 11 for CMS.
type observation struct {
	scenario, collectors, flags string
	detail                      detail
	want                        string
}

const (
	classic = "serial parallel cms"
	hotspot = classic + " g1 " + bothZ
	// bothZ is ZGC as in JDK 25 and as in JDK 17.
	bothZ = "zgc zgc,-XX:-ZGenerational"
	// noSurvivorRatio is not a flag: it takes that one out of the textbook flags.
	noSurvivorRatio = "no-survivor-ratio"
)

func promotedBy(n int) string {
	return strings.Repeat("young, ", n) + fmt.Sprint("old holds 2m after churn ", n)
}

func holding(last string) string {
	return "holding the loader, w: not cleared, holding the class, w: not cleared, holding an instance, w: not cleared, holding nothing, w: " + last
}

func observations() []observation {
	return []observation{
		{"overflow", classic, "", pauses, "32/0/0, young, 12/2/18"},
		{"pretenure", "serial cms", "-XX:PretenureSizeThreshold=3m", pauses, "2/0/0, 2/0/4"},
		{"pretenure", "serial parallel", "", pauses, "2/0/0, 6/0/0"},
		{"tenure", classic + " g1", "", pauses, promotedBy(16)},
		{"tenure", classic, "-XX:MaxTenuringThreshold=1", pauses, promotedBy(2)},
		{"tenure", "cms", noSurvivorRatio, pauses, promotedBy(7)},
		{"tenure", "serial", "-XX:MaxTenuringThreshold=0", pauses, promotedBy(1)},
		{"dynamic-age", "serial cms", "", thresholds, "young 15, 0/1/0, young 15, 0/2/0, young 3, 0/3/0, young 15, 0/2/1, young 15, 0/2/1"},
		{"dynamic-age", "parallel", "", pauses, "young, 0/1/0, young, 0/2/0, young, 0/3/0, young, 0/3/0, young, 0/3/0"},
		{"dynamic-age", "serial", "-XX:TargetSurvivorRatio=80", thresholds, "young 15, 0/1/0, young 15, 0/2/0, young 15, 0/3/0, young 15, 0/3/0, young 15, 0/3/0"},
		{"guarantee", "serial parallel", "", pauses, "young, 0/0/12, young, 0/0/12, young, 0/0/34, full, 0/0/11"},
		{"promotion-failure", classic, "", pauses, "24/0/45, young failed, full, 0/0/24"},
		{"larger-than-eden", classic, "", pauses, "0/0/45"},
		{"half-eden", "serial cms", "", pauses, "25/0/0, young, 22/0/0"},
		{"half-eden", "parallel", "", pauses, "25/0/0, 25/0/22"},
		{"dead-wood", "serial", "", pauses, "full, full, full, 0/0/12, full, 0/0/10, full, 0/0/10"},
		{"dead-wood", "serial", "-XX:MarkSweepDeadRatio=0", pauses, "full, full, full, 0/0/10, full, 0/0/10, full, 0/0/10"},
		{"humongous", "g1", "", pauses, "2/0/0, 2/0/2, young, 0/0/0, young, 0/0/4, full, 0/0/0"},
		{"fragmentation", "cms", "", pauses, "young, initial-mark, remark, 0/0/20, 0/0/23, full, 0/0/37"},
		{"fragmentation", "serial", "", pauses, "full, 0/0/20, 0/0/23, 0/0/37"},
		{"concurrent-mode-failure", "cms", "", pauses, "initial-mark, young failed, concurrent-mode-failure, 0/0/14"},
		{"cycle", hotspot, "", printed, "w: not cleared, w: cleared"},
		{"resurrect", hotspot, "", printed, "finalizing a, a: held, a: empty"},
		{"reference-order", hotspot, "", printed, "finalizing a; w: cleared; p: not enqueued, p: not enqueued, p: enqueued"},
		{"soft-before-oom", hotspot, "", printed, "s: not cleared, s: cleared"},
		{"class-unloading", hotspot, "", printed, holding("cleared")},
		{"class-unloading", "serial g1", "-Xnoclassgc", printed, holding("not cleared")},
		{"interned-string", hotspot, "", printed, "w: not cleared, w: cleared"},
		// In G1 and ZGC the number of arrays depends on the JVM's own objects: see TestRecoveryFromOutOfMemory.
		{"oom-recovery", classic, "", printed, "caught: the heap is out of memory in round 15, recovered"},
		{"explicit-gc", "serial cms g1", "", pauses, "full, w: cleared"},
		{"explicit-gc", "parallel", "", pauses, "young, full, w: cleared"},
		{"explicit-gc", bothZ, "", pauses, "mark-start, mark-end, relocate-start, w: cleared"},
		{"explicit-gc", hotspot, "-XX:+DisableExplicitGC", pauses, "w: not cleared"},
		{"explicit-gc", "cms", "-XX:+ExplicitGCInvokesConcurrent", pauses, "young, initial-mark, remark, w: cleared"},
		{"explicit-gc", "g1", "-XX:+ExplicitGCInvokesConcurrent", pauses, "concurrent-start, remark, cleanup, w: cleared"},
	}
}

func (o observation) input(t *testing.T, collector string) (string, scenario.Setup) {
	collector, mode, _ := strings.Cut(collector, ",")
	text, setup := shippedText(t, o.scenario), scenario.Setup{Collector: collector, Flags: strings.Fields(o.flags + " " + mode)}
	if o.flags != noSurvivorRatio {
		return text, setup
	}
	s, err := scenario.Open(o.scenario)
	if err != nil {
		t.Fatal(err)
	}
	setup.Flags = slices.DeleteFunc(s.Flags(collector), func(flag string) bool { return strings.Contains(flag, "SurvivorRatio") })
	return strings.Replace(text, "textbook", "", 1), setup
}

func TestAgreesWithWhatHotSpotDid(t *testing.T) {
	for _, o := range observations() {
		for collector := range strings.FieldsSeq(o.collectors) {
			t.Run(o.scenario+"/"+collector+o.flags, func(t *testing.T) {
				text, setup := o.input(t, collector)
				events, err := play(t, text, setup)
				if got := strings.Join(transcript(events, o.detail), ", "); err != nil || got != o.want {
					t.Errorf("error %v\n got %s\nwant %s", err, got, o.want)
				}
			})
		}
	}
}

func TestRecoveryFromOutOfMemory(t *testing.T) {
	for collector := range strings.FieldsSeq("g1 " + bothZ) {
		text, setup := observation{scenario: "oom-recovery"}.input(t, collector)
		events, err := play(t, text, setup)
		lines, round := strings.Join(transcript(events, printed), ", "), 0
		if _, scan := fmt.Sscanf(lines, "caught: the heap is out of memory in round %d, recovered", &round); err != nil || scan != nil || round < 13 || round > 17 {
			t.Errorf("%s: %s: %v", collector, lines, err)
		}
	}
}

func TestParallelRefusesWhatHotSpotIgnores(t *testing.T) {
	_, err := play(t, shippedText(t, "pretenure"), scenario.Setup{Collector: "parallel", Flags: []string{"-XX:PretenureSizeThreshold=3m"}})
	if err == nil || !strings.Contains(err.Error(), "PretenureSizeThreshold would do nothing with parallel") {
		t.Error(err)
	}
}

// The scenarios that docs/myths.md relies on, and that no observation covers.
func TestTheOtherShippedScenarios(t *testing.T) {
	others := map[string]string{
		"default-sizes":   "0/0/0",
		"finalizer-delay": "full, finalizing an object with no name, full",
		"metaspace":       "full, full, full, full, 0/0/0/40, full, full, full, full",
		"metaspace-leak":  "full, full, caught: the metaspace is out of memory in round 8, full",
		"monitor":         "full, w: not cleared, full, w: cleared",
		"nepotism":        "full, young, 0/3/4, full, 0/0/0",
	}
	for _, name := range scenario.Shipped() {
		if slices.ContainsFunc(observations(), func(o observation) bool { return o.scenario == name }) {
			continue
		}
		events, err := play(t, shippedText(t, name), scenario.Setup{})
		if got := strings.Join(transcript(events, pauses), ", "); err != nil || got != others[name] {
			t.Errorf("%s: error %v\n got %s\nwant %s", name, err, got, others[name])
		}
	}
}
