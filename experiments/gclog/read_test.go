package gclog

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/gcrig/gcrig/experiments/results"
)

func read(t testing.TB, text string) *Log {
	t.Helper()
	log, err := Read(t.Context(), "gc.log", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return log
}

// recorded returns a log that a JVM wrote as it ran the cache workload.
func recorded(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".log"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var recordings = []struct {
	name, collector string
	pauses          int
	totalMS         float64
}{
	{"jdk8-serial", serial, 15, 49.2901},
	{"jdk8-parallel", parallel, 31, 69.3153},
	{"jdk8-cms", cms, 19, 84.5071},
	{"jdk8-cms-brief", cms, 17, 79.196},
	{"jdk8-g1-brief", g1, 24, 96.2305},
	{"jdk11-cms", cms, 20, 109.069},
	{"jdk17-parallel", parallel, 18, 52.471},
	{"jdk21-shenandoah", shenandoah, 20, 0.421},
	{"jdk25-g1", g1, 8, 38.375},
	{"jdk25-zgc", zgc, 37, 0.354},
}

func ms(value float64) time.Duration { return time.Duration(value*1e6 + 0.5) }

func TestRecordedLogs(t *testing.T) {
	for _, want := range recordings {
		log := read(t, recorded(t, want.name))
		run := log.Runs[0]
		if len(log.Runs) != 1 || len(log.Warnings) > 0 || run.Collector != want.collector || !run.SafepointExcluded ||
			run.Pauses.Or(0) != want.pauses || run.PauseTotal.Or(0) != ms(want.totalMS) {
			t.Errorf("want %v, got %d runs of %s with %v pauses of %v ms, and warnings %v",
				want, len(log.Runs), run.Collector, run.Pauses, run.PauseTotal, log.Warnings)
		}
	}
}

func TestSavedAnotherWay(t *testing.T) {
	decimalPoint := regexp.MustCompile(`(\d)\.(\d)`)
	for name, save := range map[string]func(string) string{
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":             func(s string) string { return "\uFEFF" + s },
		"no-break spaces": func(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") },
		"empty lines":     func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") },
		"other output":    func(s string) string { return strings.ReplaceAll(s, "\n", "\n[WARN] Pause of 5.0ms] in list[\n") },
		"decimal commas":  func(s string) string { return decimalPoint.ReplaceAllString(s, "$1,$2") },
		"gzip":            gzipped,
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		for _, r := range recordings {
			clean := recorded(t, r.name)
			want, got := read(t, clean), read(t, save(clean))
			if !slices.Equal(got.Pauses, want.Pauses) || !slices.Equal(got.Phases, want.Phases) || len(got.Warnings) > 0 {
				t.Errorf("%s with %s reads differently; warnings %v", r.name, name, got.Warnings)
			}
		}
	}
}

func TestSeveralJVMs(t *testing.T) {
	for _, name := range []string{"jdk8-cms", "jdk11-cms", "jdk17-parallel", "jdk21-shenandoah", "jdk25-g1", "jdk25-zgc"} {
		text := recorded(t, name)
		one, two := read(t, text), read(t, text+text).ByRun()
		if len(two) != 2 || !slices.Equal(two[0].Pauses, one.Pauses) || len(two[1].Pauses) != len(one.Pauses) {
			t.Errorf("%s twice gives %d runs, or other pauses", name, len(two))
		}
	}
}

// describe lists events as "kind/cause start+duration before>after ~safepoint", and warnings by line.
func describe(log *Log) string {
	var parts []string
	span := func(start results.Opt[time.Duration], duration time.Duration) string {
		if at, known := start.Get(); known {
			return fmt.Sprintf("%v+%v", at, duration)
		}
		return duration.String()
	}
	for _, p := range log.Pauses {
		text := fmt.Sprintf("%s/%s %s", p.Kind, p.Cause, span(p.Start, p.Duration))
		if p.BeforeBytes.IsKnown() || p.AfterBytes.IsKnown() {
			text += fmt.Sprintf(" %d>%d", p.BeforeBytes.Or(0)>>10, p.AfterBytes.Or(0)>>10)
		}
		if reaching, known := p.Safepoint.Get(); known {
			text += fmt.Sprint(" ~", reaching)
		}
		parts = append(parts, text)
	}
	for _, p := range log.Phases {
		parts = append(parts, p.Phase+" "+span(p.Start, p.Duration))
	}
	for _, s := range log.Stalls {
		parts = append(parts, fmt.Sprint(s.Cause, "#", s.Mutator, " ", span(s.Start, s.Duration)))
	}
	for _, w := range log.Warnings {
		parts = append(parts, fmt.Sprint("warning@", w.Line))
	}
	return strings.Join(parts, "; ")
}

const young = "GC(0) Pause Young (Allocation Failure) 2M->1M(9M) 5.000ms"

var records = map[string]struct{ log, want string }{
	"all decorators": {"[2020-01-01T00:00:09.000+0000][1.005s][1577836809000ms][1005ms][77ns][1005000000ns][host][1][2][info ][gc  ] " + young,
		"young/allocation-failure 1s+5ms 2048>1024"},
	"uptime in ms":  {"[2020-01-01T00:00:09.000+0000][25ms] " + young, "young/allocation-failure 20ms+5ms 2048>1024"},
	"no decorators": {young, "young/allocation-failure 5ms 2048>1024"},
	"dates only": {"[2020-01-01T00:00:09.000+0000] Using G1\n[2020-01-01T01:00:10.005+0100] " + young,
		"young/allocation-failure 1s+5ms 2048>1024"},
	"after other output": {"50% [done] ... [1.005s][gc] " + young, "young/allocation-failure 1s+5ms 2048>1024"},
	"beginning lost":     {"[900.005s] " + young, "young/allocation-failure 0s+5ms 2048>1024; warning@0"},
	"cut off":            {"Using G1\nGC(0) Pause Young (Allocation Failure) 2M->1M(9M) 5.0", "warning@2"},
	"never ends":         {"Using G1\nGC(0) Pause Full (System.gc())\n", "warning@2"},
	"killed and restarted": {"[0.1s] Using G1\n[9.0s] GC(7) Pause Young (Nor[0.1s] Using G1\n[1.005s] " + young,
		"young/allocation-failure 1s+5ms 2048>1024; warning@2"},
	"evacuation failure": {"GC(1) To-space exhausted\nGC(1) Pause Young (Mixed) (G1 Evacuation Pause) 1.000ms\n" +
		"GC(2) Pause Young (Concurrent Start) (G1 Evacuation Pause) (Evacuation Failure: Pinned) 2.000ms",
		"mixed/evacuation-failure 1ms; concurrent-start/evacuation-failure 2ms"},
	"nested full": {"GC(1) Pause Full (Allocation Failure) 2M->1M(9M) 4.000ms\n" + young, "full/allocation-failure 5ms 2048>1024"},
	"two pauses in a safepoint": {young + "\nGC(1) Pause Full (System.gc()) 1.000ms\n" +
		`Safepoint "SerialGCCollect", Time since last: 9 ns, Reaching safepoint: 7000 ns, At safepoint: 6100000 ns, Total: 6107000 ns`,
		"young/allocation-failure 5ms 2048>1024 ~7µs; full/system-gc 1ms ~0s"},
	"another's safepoint": {young + "\nTotal time for which application threads were stopped: 0.0001 seconds, Stopping threads took: 0.00001 seconds",
		"young/allocation-failure 5ms 2048>1024"},
	"ZGC": {`GC(0) Major Collection (Warmup)
GC(0) Y: Pause Mark Start (Major) 0.010ms
GC(0) Pause Roots Threads (ZWorker#0) 0.005ms
GC(1) Minor Collection (Allocation Rate)
GC(1) y: Pause Mark Start 0.020ms
Allocation Stall (pool (1)) 3.000ms
GC(0) O: Concurrent Mark 2.000ms
GC(0) O: Pause Mark End 0.030ms
GC(0) Major Collection (Warmup) 8M(10%)->2M(2%) 0.023s`,
		"mark-start/warmup 10µs 8192>0; mark-start/allocation-rate 20µs; mark-end/warmup 30µs 0>2048; old-mark 2ms; allocation-stall#0 3ms"},
	"ZGC without its pauses": {"GC(0) Garbage Collection (Warmup) 8M(10%)->2M(2%)", "warning@0"},

	"promotion failed": {`1.000: [GC 1.000: [ParNew (0: promotion failure size = 2)
 (promotion failed)
: 9K->9K(9K), 0.1 secs]1.100: [CMS1.200: [CMS-concurrent-mark: 0.1/0.3 secs] [Times: user=0.1 sys=0.0, real=0.3 secs]
 (concurrent mode failure): 9K->5K(9K), 0.5 secs] 18K->5K(18K), [CMS Perm : 1K->1K(2K)], 0.6 secs] [Times: user=0.6 sys=0.0, real=0.61 secs]`,
		"full/promotion-failed 1s+600ms 18>5; mark 900ms+300ms"},
	"heap printed within a record": {`1.000: [GC (CMS Final Remark) [YG occupancy: 1 K (9 K)]{Heap before GC
 eden space 9K, 0% used [0x01, 0x02, 0x03)
1.000: [GC (CMS Final Remark) 1.000: [ParNew: 9K->1K(9K), 0.1 secs] 9K->1K(18K), 0.1 secs] [Times: user=0.1 sys=0.0, real=0.1 secs]
}
1.100: [Rescan (parallel) , 0.1 secs][1 CMS-remark: 1K(9K)] 2K(18K), 0.3 secs]`, "remark/cms-final-remark 1s+300ms 2>2"},
	"G1 details": {`1.000: #3: [GC pause (G1 Evacuation Pause) (young) 1.000: [G1Ergonomics (CSet) add, time: 1.00 ms]
 (initial-mark), 0.002 secs]
   [GC Worker Start (ms): Min: 1.0]
   [Eden: 4.0M(4.0M)->0.0B(4.0M) Survivors: 0.0B->1024.0K Heap: 4.5M(16.0M)->512.0K(16.0M)]
1.0021.002: : [GC concurrent-mark-start]
1.500: [GC concurrent-mark-end, 0.498 secs]`, "concurrent-start/g1-evacuation-pause 1s+2ms 4608>512; mark 1.002s+498ms"},
	"Shenandoah on JDK 8": {"1.000: [Pause Init Mark, start]\n1.002: [Pause Init Mark, 2.000 ms]", "init-mark/ 1s+2ms"},
	"name lost":           {"1.002: [Pause Init Mark, 2.000 ms]\n1.100: [Pause 3.000 ms]", "init-mark/ 1s+2ms; warning@2"},
	"starts and stops within records": {`: 9K->1K(9K), 0.1 secs] [Times: user=0.1 sys=0.0, real=0.1 secs]
1.000: [GC (Allocation Failure) 1.000: [DefNew: 9K->
2.000: [Full GC (System) 9K->1K(9K), 0.5 secs]
3.000: [GC 9K->1K(9K), 0.x5 secs]`, "full/system-gc 2s+500ms 9>1; warning@1; warning@2; warning@4"},
}

func TestRecords(t *testing.T) {
	for name, c := range records {
		if got := describe(read(t, c.log)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, text := range []string{"", "a,b\n1,2\n", "[GC notes] Using G1 is wise\nPause 5.0ms\n", strings.Repeat("[\x00", maxLineBytes)} {
		if _, err := Read(t.Context(), "x", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), "not a HotSpot GC log") {
			t.Errorf("%.20q: error %v", text, err)
		}
	}
}

// A log that is cut anywhere gives its whole pauses unchanged, and no others.
func TestCutAnywhere(t *testing.T) {
	for _, name := range []string{"jdk8-cms", "jdk17-parallel"} {
		text := recorded(t, name)
		whole := read(t, text).Pauses
		for end := len(text) / 4; end < len(text); end += 7 {
			if got := read(t, text[:end]).Pauses; !reflect.DeepEqual(got, whole[:len(got)]) {
				t.Fatalf("%s cut at %d gives other pauses", name, end)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range records {
		f.Add([]byte(c.log))
	}
	for _, r := range recordings {
		f.Add([]byte(recorded(f, r.name)[:1000]))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		log, err := Read(t.Context(), "gc.log", bytes.NewReader(text))
		if err != nil {
			return
		}
		for _, p := range log.Pauses {
			if p.Duration < 0 || p.Start.Or(0) < 0 || p.BeforeBytes.Or(0) < 0 || p.AfterBytes.Or(0) < 0 || p.Kind == "" {
				t.Errorf("impossible pause %+v", p)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, r := range recordings {
		b.Run(r.name, func(b *testing.B) {
			one := recorded(b, r.name)
			text := strings.Repeat(one, 20<<20/len(one))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				read(b, text)
			}
		})
	}
}
