package gclog

import (
	"bytes"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// notices are the lines, in either format, that belong to no collection. Each
// reader is given what stands before the label, and after it.
var notices = []struct {
	label string
	read  func(p *parser, before, rest []byte)
}{
	{"Total time for which application threads were stopped", (*parser).stopped},
	{`Safepoint "`, (*parser).safepoint},
	{"Stall (", (*parser).stall},
	{"Using ", (*parser).using},
	{"Version: ", (*parser).version},
	{"Max Capacity: ", (*parser).maxCapacity},
	{"Heap address: ", (*parser).heapAddress},
	{"Workers: ", (*parser).workers},
	{"JRE (", (*parser).banner},
	{"CommandLine flags:", (*parser).flags},
	{"GC log file created", func(p *parser, _, _ []byte) { p.rotated = true }},
}

func (p *parser) notice(line []byte) {
	if hasSuffix(line, "]") || hasSuffix(line, "] ") { // as most legacy lines do, and no notice
		return
	}
	for i := range notices {
		n := &notices[i]
		if at := bytes.IndexByte(line, n.label[0]); at < 0 { // Far quicker than Cut, and mostly enough.
			continue
		}
		if before, rest, found := bytes.Cut(line, []byte(n.label)); found {
			n.read(p, before, bytes.TrimRight(rest, " \t"))
			return
		}
	}
}

func (p *parser) stopped(_, rest []byte) {
	total, hasTotal := durationAfter(rest, ": ", time.Second)
	if reaching, ok := durationAfter(rest, "Stopping threads took: ", time.Second); ok && hasTotal {
		p.jvm.addSafepoint(reaching, total)
	}
}

func (p *parser) safepoint(_, rest []byte) {
	total, hasTotal := durationAfter(rest, "Total: ", time.Nanosecond)
	if reaching, ok := durationAfter(rest, "Reaching safepoint: ", time.Nanosecond); ok && hasTotal {
		p.jvm.addSafepoint(reaching, total)
	}
}

// stall reads "Allocation Stall (main) 12.345ms".
func (p *parser) stall(before, rest []byte) {
	thread, duration, timed := cutDuration(rest, "ms", time.Millisecond)
	for _, kind := range [...]struct{ word, cause string }{{"Allocation ", "allocation-stall"}, {"Relocation ", "relocation-stall"}} {
		if timed && hasSuffix(before, kind.word) {
			p.jvm.addStall(thread, kind.cause, duration, decorators(before[:bytes.LastIndexByte(before, ']')+1]))
		}
	}
}

// startLine takes a line that a JVM prints once, before any collection.
// It is from a new JVM if the current one has printed it already.
func (p *parser) startLine(prefix []byte, repeated bool) {
	if repeated || p.jvm.hasEvents() {
		p.abandonRecord()
		p.endJVM()
	}
	p.jvm.sawStart = true
	p.jvm.clock.read(decorators(prefix))
}

func (p *parser) using(before, rest []byte) {
	for _, c := range collectors {
		if string(rest) == c.using && (len(before) == 0 || hasSuffix(before, "] ")) {
			p.startLine(before, p.jvm.namedItself)
			p.jvm.run.Collector, p.jvm.namedItself = c.name, true
		}
	}
}

// version reads "Version: 25.0.2+10 (release)", or what Write puts in its place.
func (p *parser) version(before, rest []byte) {
	version, note, _ := bytes.Cut(rest, []byte(" ("))
	collector, isGcrig := bytes.CutPrefix(note, []byte(gcrigNote))
	if !isGcrig && string(note) != "release)" && !hasSuffix(note, "debug)") {
		return
	}
	p.startLine(before, p.jvm.run.Build != "")
	j := p.jvm
	j.run.Build, j.isGcrig = string(version), isGcrig
	if isGcrig {
		collector, _, _ = bytes.Cut(collector, []byte(","))
		j.run.Collector = slug(string(collector))
		if contains(note, simulatedNote) {
			j.run.Clock = results.ClockSim
		}
	}
}

func (p *parser) maxCapacity(before, rest []byte) {
	if size, _ := cutSize(rest); size.IsKnown() && !hasSuffix(before, "Soft ") {
		p.jvm.run.HeapBytes = size
	}
}

// heapAddress reads the only line in which JDK 11 gives the heap's limit.
func (p *parser) heapAddress(_, rest []byte) {
	if n, unit, _ := cutNumber(after(rest, "size: ")); hasPrefix(unit, " MB") && n.whole < 1<<40 {
		p.jvm.run.HeapBytes = results.Known(n.whole << 20)
	}
}

func (p *parser) workers(before, rest []byte) {
	switch {
	case hasSuffix(before, "Parallel "):
		p.jvm.run.GCThreads = leadingInt[int](rest)
	case hasSuffix(before, "Concurrent "):
		p.jvm.run.ConcGCThreads = leadingInt[int](rest)
	}
}

// banner reads the legacy format's first line: "OpenJDK 64-Bit Server VM (25.412-b08) for linux-amd64 JRE (1.8.0_412-b08), ...".
func (p *parser) banner(before, rest []byte) {
	version, _, whole := bytes.Cut(rest, []byte("), built on"))
	if !whole || !contains(before, " VM (") {
		return
	}
	if !p.rotated {
		p.startLine(nil, p.jvm.sawStart)
	}
	p.jvm.run.Build, p.rotated = string(version), false
}

// flags keeps only these few, since a command line may hold secrets.
func (p *parser) flags(_, rest []byte) {
	run := &p.jvm.run
	run.HeapBytes = leadingInt[int64](after(rest, ":MaxHeapSize="))
	run.GCThreads = leadingInt[int](after(rest, ":ParallelGCThreads="))
	run.ConcGCThreads = leadingInt[int](after(rest, ":ConcGCThreads="))
	for _, c := range collectors {
		if contains(rest, c.option) {
			run.Collector = c.name
		}
	}
}

func leadingInt[T int | int64](text []byte) results.Opt[T] {
	n, _, ok := cutNumber(text)
	return results.KnownIf(T(n.whole), ok)
}
