package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

const (
	head  = "collectors = [\"serial\", \"g1\"]\nworkloads = \"cache\"\n"
	usual = head + "heaps = [\"32m\", \"1.5x\"]\nrepeat = 2\n[options]\nMaxGCPauseMillis = [5, 20]\n"
	work  = "cache mutators=2 size=8000 ops=200000"
)

func expand(text string, extra ...string) ([]plan.Run, error) {
	p, err := plan.Parse(catalogue.Builtin(), "p.toml", []byte(text), extra...)
	if err != nil {
		return nil, err
	}
	return p.Runs()
}

// column gives one thing about each run of a plan.
func column(t *testing.T, text string, of func(plan.Run) string) string {
	t.Helper()
	runs, err := expand(text, "claim")
	if err != nil {
		t.Fatal(err)
	}
	var cells []string
	for _, r := range runs {
		cells = append(cells, of(r))
	}
	return strings.Join(cells, "|")
}

func TestExpansion(t *testing.T) {
	seeds := func(r plan.Run) string { return fmt.Sprint(*r.Config.Seed) }
	minimum := func(r plan.Run) string { return plan.Describe(*r.Minimum) }
	for _, c := range []struct {
		name, text string
		of         func(plan.Run) string
		want       string
	}{
		{"repeats are interleaved, and an option reaches those that have it", usual,
			func(r plan.Run) string { return fmt.Sprint(r.Repeat, r.Config.Collector, r.Varied["MaxGCPauseMillis"]) },
			"1serial|1g15|1g120|1serial|1g15|1g120|2serial|2g15|2g120|2serial|2g15|2g120"},
		{"workers reach those that have them", head + "gc_threads = [1, 4]",
			func(r plan.Run) string { return fmt.Sprint(r.Config.Collector, r.Config.GCThreads) }, "serial0|g11|g14"},
		{"one value is no column", head + "[options]\nMaxGCPauseMillis = 5", func(r plan.Run) string { return fmt.Sprint(r.Varied) }, "map[]|map[]"},
		{"real repeats keep their seed", head + "repeat = 2", seeds, "1|1|1|1"},
		{"simulated repeats get new ones", head + "repeat = 2\nclock = 'sim:2'\nseeds = [1, 2]", seeds, "1|1|2|2|3|3|4|4"},
		{"a comparison is the same work on the same clock", head + "clock = ['real', 'sim:2']\noptions.ArrivalRate = [0, 9]",
			func(r plan.Run) string { return fmt.Sprint(r.Comparison) }, "0|1|0|1|2|3|2|3"},
		{"one minimum serves all collectors", head + "heaps = '2x'", minimum, "serial " + work + "|serial " + work},
		{"or each has its own", head + "heaps = '2x'\nmin_heap_collector = 'own'", minimum, "serial " + work + "|g1 " + work},
		{"blocks inherit, override and pass over extra tables",
			head + "[[block]]\nname = 'a'\ncollectors = 'g1'\n[block.options]\nMaxGCPauseMillis = 7\n[[claim]]\nx = [[1]]\n[[block]]\n[options]\nMaxGCPauseMillis = 5",
			func(r plan.Run) string { return fmt.Sprint(r.Config.Collector, r.Varied) },
			"g1map[MaxGCPauseMillis:7 block:a]|serialmap[block:block-2]|g1map[MaxGCPauseMillis:5 block:block-2]"},
	} {
		if got := column(t, c.text, c.of); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAPlanMeansTheSameHoweverItIsSaved(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(usual)
	if err != nil {
		t.Fatal(err)
	}
	want := column(t, usual, plan.Run.String)
	for _, text := range []string{
		"\ufeff" + usual, wide, strings.ReplaceAll(usual, " ", "\u00a0"),
		strings.ReplaceAll(usual, "\n", "\r\n\r\n"), strings.ReplaceAll(usual, "\n", "\r"), strings.ToUpper(usual),
		strings.NewReplacer("32m", " 32 MiB", "1.5x", "1.50×", "20", "2_0.0").Replace(usual),
		strings.Replace(usual, "[options]\nMaxGCPauseMillis = [5, 20]", "options = {MaxGCPauseMillis = ['5', '20']}", 1),
	} {
		if got := column(t, text, plan.Run.String); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func mistakes() map[string]string {
	many := "['1'"
	for n := 2; n <= 400; n++ {
		many += fmt.Sprint(",", n)
	}
	return map[string]string{
		head + "heap = '32m'":                               `p.toml:3: no key "heap": the nearest is heaps`,
		head + "[option]":                                   `p.toml:3: no key "option": the nearest is options`,
		head + "[options]\nMaxGCPauseMilis = 5":             `p.toml:4: no option "MaxGCPauseMilis": the nearest is MaxGCPauseMillis`,
		head + "[options]\nMaxGCPauseMillis = [5, -1]":      `p.toml:4: MaxGCPauseMillis cannot be "-1"`,
		head + "[options]\nCMSPrecleanIter = 2":             "p.toml:4: CMSPrecleanIter would do nothing",
		head + "[options]\nrepeat = 2":                      "p.toml:4: repeat is not an option: move it above",
		head + "MaxGCPauseMillis = 2":                       "p.toml:3: MaxGCPauseMillis is an option: put it under [options]",
		head + "heaps = [32m]":                              "p.toml:3: not valid TOML",
		head + "heaps = 32":                                 "p.toml:3: heaps: a heap of 32 is out of range",
		head + "heaps = ['1g', '1024m']":                    `p.toml:3: heaps: "1024m" is listed twice`,
		head + "heaps = 'nanx'":                             "p.toml:3: heaps: \"nanx\" is not a multiple",
		head + "seeds = []":                                 "p.toml:3: \"seeds\" is an empty list",
		head + "seeds = [[1]]":                              "p.toml:3: \"seeds\" takes a value or a list of values",
		head + "repeat = 0":                                 "p.toml:3: repeat: \"0\" is not a whole number from 1",
		head + "repeat = [1, 2]":                            "p.toml:3: repeat: it takes one value",
		head + "Workloads = 'splay'":                        `p.toml:3: "Workloads" is given twice`,
		head + "clock = 'sim'":                              `p.toml:3: clock: "sim" is not "real", or "sim:N"`,
		head + "timeout = 60":                               "p.toml:3: timeout: \"60\" is not a time limit",
		head + "input = 'a.hprof'":                          "input would do nothing",
		head + "[block]":                                    "p.toml:3: a block starts with the line [[block]]",
		head + "[[block]]\nname='a'\n[[block]]\nname='a'":   `p.toml:5: two blocks are called "a"`,
		head + "repeat = 60_000":                            "more than the limit of 100000 runs",
		head + "seeds = " + many + "]\nops = " + many + "]": "more than the limit of 100000 runs",
		"collectors = 'g2'":                                 `p.toml:1: collectors: no collector "g2"`,
		"":                                                  "name the collectors and the workloads",
		strings.Repeat("\n", 70_000):                        "too long for a plan",
	}
}

func TestAMistakeNamesItsLineAndCause(t *testing.T) {
	for text, want := range mistakes() {
		if _, err := expand(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(usual + "[[block]]\nclock = ['sim:4']\nfaults = 'none'\nverify = [true]\n[block.options]\nNewSize = '1m'")
	for text := range mistakes() {
		if len(text) < 200 && !strings.Contains(text, "60_000") {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		runs, err := expand(text)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "p.toml") || strings.Contains(message, "\n") {
				t.Fatalf("the message is not one line that names the plan: %q", message)
			}
			return
		}
		if len(runs) == 0 || len(runs) > plan.MaxRuns || runs[len(runs)-1].ID != len(runs) ||
			!slices.IsSortedFunc(runs, func(a, b plan.Run) int { return a.Repeat - b.Repeat }) {
			t.Fatalf("%d runs, or out of order", len(runs))
		}
	})
}
