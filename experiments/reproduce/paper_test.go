package reproduce

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/reproduce/formula"
)

const sound = `title = "t"
citation = "c"
setup = "s"
collectors = "serial"
workloads = "queue"
clock = "sim:1"
repeat = 3
[[claim]]
name = "a"
published = "p"
ours = "o"
value = "wall_ms"
at_least = 10
at_most = 20
[[figure]]
name = "f"
title = "t"
across = "size"
y = "wall_ms"
by = "collector"
y_label = "y"
`

func prepared(text string, s Sampling) (*Paper, error) {
	p, err := Parse(catalogue.Builtin(), "p.toml", []byte(text))
	if err != nil {
		return nil, err
	}
	return p, p.Prepare(s)
}

func TestAVerdictRestsOnTheWholeInterval(t *testing.T) {
	for _, c := range []struct {
		values []float64
		want   Verdict
	}{
		{[]float64{14, 15, 16}, Holds},
		{[]float64{10, 10, 10}, Holds},
		{[]float64{11, 15, 19}, Inconclusive},
		{[]float64{21, 22, 23}, Inconclusive},
		{[]float64{24, 25, 26}, Differs},
		{[]float64{4, 5, 6}, Differs},
		{[]float64{15}, Inconclusive},
	} {
		p, err := prepared(sound, Sampling{Repeat: len(c.values)})
		if err != nil {
			t.Fatal(err)
		}
		if f := p.Claims[0].judge(func(_ formula.Reading, i int) (float64, error) { return c.values[i], nil }); f.Verdict != c.want {
			t.Errorf("%v: %s, with %s; want %s", c.values, f.Verdict, f.Result(), c.want)
		}
	}
}

func TestTwoSeedsShareNoRun(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(2) {
		p, err := prepared(sound, Sampling{Seed: seed, Repeat: MaxRepeat})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range p.sweep.Runs {
			seen[*r.Config.Seed] = true
		}
	}
	if len(seen) != 2*MaxRepeat {
		t.Errorf("%d runs have %d seeds", 2*MaxRepeat, len(seen))
	}
}

func TestMistakesInAPaperAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`at_most = 20`, `at_mots = 20`, `p.toml:14: no key "claim.at_mots"`},
		{`at_most = 20`, `at_most = "20"`, `p.toml:14: the value is of the wrong kind`},
		{`at_most = 20`, `at_most = 5`, `claim "a": no value is at least 10 and at most 5`},
		{"at_least = 10\nat_most = 20", ``, `it needs at_least or at_most`},
		{`ours = "o"`, ``, `it needs published, ours and value`},
		{`value = "wall_ms"`, `value = "wall"`, `claim "a": no measure "wall"`},
		{`citation = "c"`, ``, `a paper needs title, citation and setup`},
		{`repeat = 3`, `seeds = 3`, `a paper has no seeds`},
		{`repeat = 3`, `repaet = 3`, `p.toml:7: no key "repaet"`},
		{`name = "f"`, `name = "../f"`, `figure "../f": a name is`},
		{`[[figure]]`, "[[claim]]\nname = 'a'\n[[figure]]", `another has that name`},
		{`by = "collector"`, ``, `it needs y and by, or else series`},
		{`across = "size"`, `across = "sise"`, `the nearest is size`},
		{`y_label = "y"`, "y_label = 'y'\nlog = 'x'", `log is "y"`},
	} {
		if _, err := prepared(strings.Replace(sound, c[0], c[1], 1), Sampling{}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %q: %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzPaper(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(catalogue.Builtin(), "p.toml", []byte(text))
		if err != nil {
			return
		}
		if runs, err := p.plan.Runs(); err == nil && p.compile(runs) == nil && p.Claims[0].Criterion() == "" {
			t.Error("a claim has no criterion")
		}
	})
}
