package formula

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

const ms = time.Millisecond

// fixture has Serial and two kinds of G1, at sizes 10 and 100, twice.
// Serial takes size ms and then 3 times that. G1 takes size² ms, or twice that with no generations.
func fixture(t testing.TB) (*Compiler, *results.Set) {
	known := catalogue.Builtin()
	p, err := plan.Parse(known, "p.toml", []byte("collectors = ['serial', 'g1']\nworkloads = 'queue'\nsize = [10, 100]\nrepeat = 2\noptions.G1Generational = [true, false]"))
	if err != nil {
		t.Fatal(err)
	}
	runs, err := p.Runs()
	if err != nil {
		t.Fatal(err)
	}
	set := &results.Set{}
	for _, r := range runs {
		size := *r.Config.Size
		wall := map[string]int{"": size * (2*r.Repeat - 1), "true": size * size, "false": 2 * size * size}[r.Config.Options["G1Generational"]]
		set.Runs = append(set.Runs, results.Run{
			RunID: r.ID, Status: results.StatusOK, Wall: results.Known(time.Duration(wall) * ms), Size: results.Known(int64(size)),
			Options: map[string]string{"NewRatio": "2"},
		})
		if r.Config.Collector == "serial" {
			continue
		}
		set.Counters = append(set.Counters, results.Counter{RunID: r.ID, Counter: "cleanups", Value: 7})
		for i, kind := range []string{"young", "mixed"} { // The example of docs/statistics.md.
			start := results.Known(time.Duration(10+20*i) * ms)
			set.Pauses = append(set.Pauses, results.Pause{RunID: r.ID, Kind: kind, Start: start, Duration: 10 * ms, Predicted: results.Known(time.Duration(9+4*i) * ms)})
			set.Phases = append(set.Phases, results.Phase{RunID: r.ID, Phase: kind, Cards: results.Known(int64(3 + i))})
			measure := []results.Measure{results.MeasureSimple, results.MeasureMetered}[i]
			set.Latencies = append(set.Latencies, results.Latency{RunID: r.ID, Measure: measure, Percentile: 99, Latency: time.Duration(1+i) * ms})
		}
	}
	return &Compiler{Cells: Cells(known, runs), Terms: map[string]string{"double": "2 *\n wall_ms", "loop": "1 + loop"}}, set
}

var usual = Selection{"collector": "g1", "size": "10", "G1Generational": "true"}

func TestValues(t *testing.T) {
	compiler, set := fixture(t)
	source := From(set)
	for text, want := range map[string]float64{
		`wall_ms - 2 * size + 1`:                           81,
		`wall_ms["collector=serial"]`:                      20,
		`wall_ms / wall_ms["collector=serial"]`:            (10 + 10.0/3) / 2, // Each repetition has its own ratio.
		`double["size=100"]["size=10"]`:                    20_000,
		`wall_ms["G1Generational=false"]`:                  200,
		`max("G1Generational", wall_ms, 150)`:              200,
		`min("size", wall_ms / (size > 10))`:               10_000,
		`mean(size, 20) + geomean("size", size * size)`:    1015,
		`slope("size", size, wall_ms)`:                     2,
		`count("cleanups")`:                                7,
		`count("cleanups")["collector=serial"]`:            0,
		`option("NewRatio") + corrupt`:                     2,
		`pauses + 10 * pauses("mixed")`:                    12,
		`pause_total_ms + pause_ms(100, "young", "mixed")`: 30,
		`prediction_error("mixed")`:                        0.3,
		`phase_cards + 10 * phase_cards("young")`:          37,
		`latency_ms(99)`:                                   2,
		`v_percent("10/30")`:                               100 * 19.0 / 71,
		`avg_v_percent("10/30") < w_v_percent("10/30")`:    1,
		`w_v_percent("10/30")`:                             50,
	} {
		f, err := compiler.Compile(text, usual)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		if got, err := f.Estimate(source); err != nil || math.Abs(got.Value-want) > 1e-6 {
			t.Errorf("%s is %v (%v), want %v", text, got.Value, err, want)
		}
	}
}

func TestNoValueIsMadeUp(t *testing.T) {
	compiler, set := fixture(t)
	set.Runs[len(set.Runs)-1].Status = results.StatusOOM // The second repetition of the last cell.
	source := From(set)
	for text, want := range map[string]string{
		`count("clean-ups")`:                           "has no count(clean-ups)",
		`pause_total_ms("mixd")`:                       "has no pause_total_ms(mixd)",
		`phase_cards("mark") < 1`:                      "has no phase_cards(mark)",
		`cpu_ms`:                                       "has no cpu_ms",
		`wall_ms / (size - size)`:                      "no finite value",
		`geomean(0 - size, size)`:                      "no finite value",
		`v_percent("100/1000")`:                        "has no v_percent",
		`min("size", wall_ms)["G1Generational=false"]`: "has the status oom",
	} {
		f, err := compiler.Compile(text, usual)
		if err == nil {
			_, err = f.Estimate(source)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

var mistakes = map[string]string{
	`wall_ms`:                  "select one",
	`wall_ms["collector=cms"]`: "the plan has serial, g1",
	`wall_ms["colector=g1"]`:   "the nearest is collector",
	`wall_ms["g1"]`:            "write it like",
	`wal_ms`:                   "the nearest is wall_ms",
	`wall_ms(3)`:               "no argument",
	`pause_ms(101)`:            "percentile",
	`latency_ms(97)`:           "one of the percentiles",
	`v_percent("5/2")`:         "not a pause goal",
	`count()`:                  "one name",
	`slope(1, 2)`:              "slope takes",
	`max("size")`:              "max takes",
	`1 +`:                      "cannot read",
	`2 % 3`:                    "cannot compute",
	`1 + 2`:                    "measures nothing",
	`loop`:                     "uses itself",
	`max("G1Generational", 1)["collector=serial"]`: "no run with collector=serial has",
}

func TestMistakesAreNamed(t *testing.T) {
	compiler, _ := fixture(t)
	for text, want := range mistakes {
		if _, err := compiler.Compile(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func FuzzFormula(f *testing.F) {
	compiler, set := fixture(f)
	source := From(set)
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		compiled, err := compiler.Compile(text, usual)
		if err != nil {
			return
		}
		if e, err := compiled.Estimate(source); err == nil && math.IsNaN(e.Value) {
			t.Errorf("%s is not a number", text)
		}
	})
}
