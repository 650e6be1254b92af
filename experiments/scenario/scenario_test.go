package scenario_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/scenario"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

var smallHeap = scenario.Setup{Collector: "serial", Heap: 12 * region.MiB}

func TestErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct {
		text string
		line int
		want string
	}{
		{"gc\nkep 1m", 2, `no statement "kep"`},
		{"gc\r\n\r\nkeep 1x", 3, `"1x" is not a size`},
		{"keep 1,5m", 1, `"1,5m" has a comma`},
		{"repeat 1,000", 1, `"1,000" has a comma`},
		{"keep 1m a", 1, `"a" is left over`},
		{"keep\u200b 1m", 1, "invisible character U+200B"},
		{"say \x1b[1m", 1, "invisible character U+001B"},
		{"keep 3g", 1, "too large"},
		{"keep 1k-2k", 1, "not a size"},
		{"keep thing", 1, "no size or kind"},
		{"keep 1k as", 1, "a name is missing"},
		{"keep 1k as all", 1, "cannot be a name"},
		{"keep resurrecting 1k", 1, "a name is missing"},
		{"keep 1k as a\ndrop b", 2, `nothing has been kept as "b"`},
		{"keep loader as l; keep class 4k", 1, "a size and a loader"},
		{"gc\nrepeat 2\ngc", 2, "this repeat has no end"},
		{"gc\nend", 2, "no repeat, try or lock"},
		{"try\nend", 2, "is empty"},
		{"repeat 0", 1, "not a number of rounds"},
		{"repeat 1000\nrepeat 9223372036854775807", 2, "over 1000000 steps"},
		{strings.Repeat("try\n", 33), 33, "nested over 32"},
		{"sleep 2h", 1, "not a time"},
		{"gc\n\xff\x01", 2, "not text"},
		{"gc\nflags -Xmx1m", 2, "before the first step"},
		{"\ncollector shenandoah\ngc", 2, `no collector "shenandoah"`},
		{"\nflags for seriel -Xmn1m\ngc", 2, `no collector "seriel"`},
		{"flags -Xmn1m\nflags -XX:SurvivorRatoi=2\ngc", 2, "the nearest is SurvivorRatio"},
		{"\nflags -XX:MaxTenuringThreshold=99\ngc", 2, "cannot be"},
		{"\nflags -XX:G1HeapRegionSize=1m\ngc", 2, "would do nothing with serial"},
		{"\nflags -XX:MaxMetaspaceSize=1m\ngc", 2, "would do nothing"},
		{"keep 1k as a; drop a\nkeep weak a", 2, "a holds nothing here"},
		{"keep 1k as a\nlock a\nlink a to a\nend", 3, "a is of the kind array"},
		{"repeat 20\n\nkeep 1m\nend", 3, "out of memory"},
	} {
		_, err := play(t, c.text, smallHeap)
		if e, ok := errors.AsType[*scenario.Error](err); !ok || e.Line != c.line || !strings.Contains(e.Error(), c.want) {
			t.Errorf("%q: %v, want line %d: %s", c.text, err, c.line, c.want)
		}
	}
}

func TestTextAsPeopleTypeIt(t *testing.T) {
	const clean = "keep 2m as a b\ndrop a\ngc\nshow\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		clean, wide, "\ufeff" + clean, strings.ToUpper(clean), strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		"keep 2 MB as A, b; drop a;; gc; show # Done; really.", "\n\tkeep\u00a0array 2048k as a b\n\ndrop a\ngc\nshow",
	} {
		events, err := play(t, text, scenario.Setup{Collector: "serial", Heap: 24 * region.MiB})
		if got := transcript(events, pauses); err != nil || !slices.Equal(got, []string{"full", "0/0/2"}) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestSayKeepsItsText(t *testing.T) {
	const text = "1,000 Objekte für \U0001F469\u200d\U0001F52C"
	if events, err := play(t, "say "+text, smallHeap); err != nil || events[0].Text != text {
		t.Errorf("%v, %v", events, err)
	}
}

func TestLimitsOfTextAndNames(t *testing.T) {
	var names strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&names, "keep 0 as a%d\n", i)
	}
	for text, want := range map[string]string{
		strings.Repeat("gc\n", 1<<19): "the limit is 1m",
		names.String():                "line 1001: there are over 1000 names",
	} {
		if _, err := scenario.Parse("test", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %s", err, want)
		}
	}
}

func TestTheUserOverridesTheScenario(t *testing.T) {
	const text = "flags -XX:+UseG1GC -Xmx24m -XX:MaxTenuringThreshold=3 -XX:+PrintCommandLineFlags\nflags for serial -Xmn6m\ngc"
	for _, c := range []struct {
		setup scenario.Setup
		want  string
	}{
		{scenario.Setup{}, "--collector=g1 -Xmx24m -XX:MaxTenuringThreshold=3"},
		{scenario.Setup{Collector: "Serial", Heap: 12 * region.MiB}, "--collector=serial -Xmx12m -XX:MaxNewSize=6m -XX:+UseTLAB"},
		{scenario.Setup{Flags: []string{"-XX:+UseSerialGC", "-Xmx12m", "-Xmn3m", "-XX:maxtenuringthreshold=1"}}, "-Xmx12m -XX:MaxNewSize=3m -XX:MaxTenuringThreshold=1"},
	} {
		s, err := scenario.Parse("test", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		p, err := s.Prepare(catalogue.Builtin(), c.setup)
		if err != nil {
			t.Fatal(err)
		}
		for want := range strings.FieldsSeq(c.want) {
			if !p.PrintFlags || !slices.Contains(strings.Fields(p.Flags()), want) {
				t.Errorf("no %s in %s", want, p.Flags())
			}
		}
		if err := p.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPrinter(t *testing.T) {
	s, err := scenario.Parse("test", strings.NewReader("keep 1m as a; keep loader as l\nkeep class 1m in l as c; drop l c\ngc; show a"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := s.Prepare(catalogue.Builtin(), scenario.Setup{Collector: "serial", Flags: []string{"-Xmx12m", "-Xmn5m", "-verbose:class"}})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	_, err = p.Play(t.Context(), p.Printer(&out))
	const want = `test under serial, with a heap of 12m. Sizes are in MiB.
line                                                   eden  survivor      old  metaspace
      capacity                                          4.0       0.5      7.0       21.0
   2  [class,load] c of loader 1
   3  [class,unload] c of loader 1
   3  full (system-gc)                                  0.0       0.0      1.0        0.0  metaspace threshold 21.0
   3  a: held
`
	if err = errors.Join(err, p.Close()); err != nil || out.String() != want {
		t.Errorf("%v\n%s", err, out.String())
	}
}

// FuzzParse also plays what is short, since a text that parses must never crash the player.
func FuzzParse(f *testing.F) {
	for _, name := range scenario.Shipped() {
		f.Add(strings.NewReplacer("textbook", "", "m ", "k ", "m;", "k;", "m\n", "k\n").Replace(shippedText(f, name)))
	}
	f.Add("keep node 1k as a; keep soft a as s; unlink a; drop a; keep referent of s as b; churn until old holds 1k; sleep 1ms")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenario.Parse("test", strings.NewReader(text))
		if err != nil || strings.Contains(strings.ToLower(text), "repeat") {
			return
		}
		p, err := s.Prepare(catalogue.Builtin(), scenario.Setup{Collector: "serial", Heap: 256 * region.KiB, Verify: true})
		if err != nil {
			return
		}
		_, err = p.Play(t.Context(), p.Printer(new(strings.Builder)))
		if _, oom := errors.AsType[*mutator.OutOfMemory](err); err != nil && !oom && !scenario.Misused(err) {
			t.Error(err)
		}
		if err := p.Close(); err != nil {
			t.Fatal(err)
		}
	})
}
