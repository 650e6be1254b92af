//go:build integration

package scenario_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/scenario"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

var seeds = flag.Uint64("seeds", 12, "random scenarios for each collector")

// jvm plays scenarios on HotSpot. $JDKS holds a folder for each release.
type jvm struct{ classes string }

func tool(release, name string) string { return filepath.Join(os.Getenv("JDKS"), release, "bin", name) }

func newJVM(t *testing.T) jvm {
	j := jvm{t.TempDir()}
	if out, err := exec.Command(tool("11", "javac"), "-nowarn", "-XDstringConcat=inline", "-d", j.classes, "testdata/Player.java").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return j
}

var pauseLine = regexp.MustCompile(`^GC\(\d+\) Pause (Young|Full|Initial Mark|Remark|Cleanup)(.*)->`)

// play returns the events, and the bytes of the JVM's own objects, which lie at the bottom of old.
func (j jvm) play(t *testing.T, text, collector string, flags []string) (events []scenario.Event, own region.Bytes) {
	file := filepath.Join(t.TempDir(), "scenario.txt")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	release, name := "17", map[string]string{"serial": "Serial", "parallel": "Parallel", "cms": "ConcMarkSweep", "g1": "G1"}[collector]
	if collector == "cms" {
		release = "11"
	}
	args := []string{"-Xint", "-XX:-UsePerfData", "-Xlog:gc::none", "-XX:+Use" + name + "GC"}
	for _, flag := range flags {
		if args = append(args, flag); strings.HasPrefix(flag, "-Xmx") {
			args = append(args, "-Xms"+flag[4:])
		}
	}
	out, err := exec.Command(tool(release, "java"), append(args, "-cp", j.classes, "Player", file)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		spaces := make([]mutator.Space, 3)
		if _, err := fmt.Sscanf(line, "## start %d", &own); err == nil {
			events = nil
		} else if _, err := fmt.Sscanf(line, "## show %d %d %d", &spaces[0].Used, &spaces[1].Used, &spaces[2].Used); err == nil {
			events = append(events, scenario.Event{Spaces: spaces})
		} else if said, ok := strings.CutPrefix(line, "## "); ok {
			events = append(events, scenario.Event{Text: strings.TrimSpace(said)})
		} else if pause := pauseLine.FindStringSubmatch(line); pause != nil {
			kind := mutator.Kind(strings.ToLower(strings.ReplaceAll(pause[1], " ", "-")))
			if strings.Contains(pause[2], "Concurrent Start") {
				kind = mutator.ConcurrentStart
			}
			events = append(events, scenario.Event{Collection: &mutator.Collection{Kind: kind}})
		}
	}
	return events, own
}

// withoutFalseStarts drops each young collection that a full one follows: HotSpot logs one even where it attempts none.
func withoutFalseStarts(events []scenario.Event) (kept []scenario.Event) {
	is := func(i int, kind mutator.Kind) bool {
		return i < len(events) && events[i].Collection != nil && events[i].Collection.Kind == kind
	}
	for i, e := range events {
		if !is(i, mutator.Young) || !is(i+1, mutator.Full) {
			kept = append(kept, e)
		}
	}
	return kept
}

// slack covers what the JVM allocates for itself while it plays.
const slack = 200 * region.KiB

func alike(a, b scenario.Event) bool {
	if a.Collection != nil || b.Collection != nil {
		return a.Collection != nil && b.Collection != nil && a.Collection.Kind == b.Collection.Kind
	}
	if a.Spaces == nil {
		return a.Text == b.Text
	}
	return slices.EqualFunc(a.Spaces, b.Spaces, func(a, b mutator.Space) bool { return max(a.Used-b.Used, b.Used-a.Used) <= slack })
}

// compare plays a text on both sides. gcrig's first keeps as much as the JVM holds of its own, and collects as that does.
func (j jvm) compare(t *testing.T, text, collector string, d detail) {
	s, err := scenario.Parse("test", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	flags := s.Flags(collector)
	want, own := j.play(t, text, collector, flags)

	steps := regexp.MustCompile(`(?m)^(collector|flags|textbook).*`).ReplaceAllString(text, "")
	if collector == "parallel" { // It takes the roots last first, and the order decides which survivors fit.
		steps = strings.Replace(steps, "keep 0 as a b c d", "keep 0 as d c b a", 1)
	}
	got, err := play(t, fmt.Sprintf("keep %d; gc\n%s", max(own-16, 0), steps), scenario.Setup{Collector: collector, Flags: flags})
	got = slices.DeleteFunc(got, func(e scenario.Event) bool { return e.Line == 1 })
	for _, e := range got {
		if len(e.Spaces) > 2 {
			e.Spaces[2].Used -= own
		}
	}
	if d == printed {
		collection := func(e scenario.Event) bool { return e.Collection != nil }
		got, want = slices.DeleteFunc(got, collection), slices.DeleteFunc(want, collection)
	}
	if got, want = withoutFalseStarts(got), withoutFalseStarts(want); err != nil || !slices.EqualFunc(got, want, alike) {
		t.Errorf("%v: %v\n%s\n  gcrig %s\nHotSpot %s", flags, err, text, strings.Join(transcript(got, pauses), ", "), strings.Join(transcript(want, pauses), ", "))
	}
}

// ZGC is left out: it starts cycles of its own while the Java player sleeps.
func TestLifeCycleOnRealJVMs(t *testing.T) {
	j := newJVM(t)
	texts := map[string]string{
		"young collections unload no class": `flags -Xmx60m
			keep loader as l; keep class 4k in l as c; keep weak c as w; drop l c; churn; show w; gc; show w`,
		"young collections forget strings": `flags -Xmx60m
			keep interned 1k as s; keep weak s as w; drop s; churn; show w`,
		"an old reference is strong in a young collection": `flags -Xmx60m -XX:MaxTenuringThreshold=0
			keep 1k as a; keep weak a as w; churn; drop a; churn; show w; gc; show w`,
		"soft references last while they are read": `flags -Xmx60m -XX:SoftRefLRUPolicyMSPerMB=0
			keep 1k as a b; keep soft a as read; keep soft b as unread; drop a b
			repeat 3; sleep 20ms; gc; show read unread; keep referent of read as a; drop a; end`,
		"a soft referent holds off a weak reference": `flags -Xmx60m
			keep node 1k as a b; link a to b; keep soft a as s; keep weak b as w; drop a b; gc; show w; drop s; gc; show w`,
		"a reference behind a finalizer is strong once": `flags -Xmx60m
			keep finalizable 1k as a; keep 1k as b; keep weak b as w; link a to w; keep phantom b as p; drop a b w; gc; show p; gc; show p`,
		"what a finalizer reaches is weakly dead": `flags -Xmx60m
			keep resurrecting 1k as a; keep 1k as b; link a to b; keep weak b as w; keep phantom b as p; drop a b; gc; show w p`,
	}
	for _, name := range []string{"cycle", "resurrect", "reference-order", "soft-before-oom", "class-unloading", "interned-string", "monitor", "finalizer-delay"} {
		texts[name] = shippedText(t, name)
	}
	for name, text := range texts {
		for collector := range strings.FieldsSeq(classic + " g1") {
			t.Run(name+"/"+collector, func(t *testing.T) {
				if collector == "cms" && strings.Contains(name, "strings") {
					t.Skip("JDK 11's ParNew holds interned strings; JDK 17 is the reference")
				}
				t.Parallel()
				j.compare(t, text, collector, printed)
			})
		}
	}
}

// randomScenario has sizes that are not round, so that the JVM's own few bytes seldom decide what fits.
func randomScenario(seed uint64, collector string) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	heap := 48 + 16*rng.IntN(6)
	young := heap / (2 + rng.IntN(3)) / 4 * 4
	var text strings.Builder
	fmt.Fprintf(&text, "textbook\nflags -Xmx%dm -Xmn%dm -XX:SurvivorRatio=%d -XX:MaxTenuringThreshold=%d",
		heap, young, 2+rng.IntN(7), []int{0, 1, 2, 4, 15}[rng.IntN(5)])
	if collector != "parallel" {
		fmt.Fprintf(&text, " -XX:TargetSurvivorRatio=%d -XX:PretenureSizeThreshold=%dm", 20+rng.IntN(70), rng.IntN(2)*(2+rng.IntN(4)))
	}
	// CMS starts a cycle, which races with the program, if old gets crowded.
	largest, names := (heap-young)*1024/4, []string{"a", "b", "c", "d"}
	if collector == "cms" {
		largest /= 4
	}
	fmt.Fprintf(&text, "\nkeep 0 as %s; drop %[1]s\n", strings.Join(names, " "))
	for range 24 {
		switch name, size := names[rng.IntN(len(names))], 300+rng.IntN(largest>>rng.IntN(4)); rng.IntN(12) {
		case 0:
			fmt.Fprintf(&text, "gc; show\n")
		case 1:
			fmt.Fprintf(&text, "allocate %dk; show\n", size)
		case 2:
			fmt.Fprintf(&text, "drop %s\n", name)
		case 3, 4, 5, 6:
			fmt.Fprintf(&text, "churn; show\n")
		default:
			fmt.Fprintf(&text, "drop %s; keep %dk as %[1]s; show\n", name, size)
		}
	}
	return text.String()
}

func TestRandomScenariosOnRealJVMs(t *testing.T) {
	j := newJVM(t)
	for collector := range strings.FieldsSeq(classic) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(collector, "/", seed), func(t *testing.T) {
				t.Parallel()
				j.compare(t, randomScenario(seed, collector), collector, pauses)
			})
		}
	}
}
