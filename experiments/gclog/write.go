package gclog

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// The line "Version: BUILD (gcrig COLLECTOR, CLOCK)" tells a run's log from a JVM's.
const (
	gcrigNote     = "gcrig "
	simulatedNote = "simulated time"
)

// Write writes each of set's runs as a log in HotSpot's unified format: that of
// -Xlog:gc* with details, and that of -Xlog:gc without.
func Write(w io.Writer, set *results.Set, details bool) error {
	out := bufio.NewWriter(w)
	for _, part := range set.ByRun() {
		l := &logWriter{run: &part.Runs[0], details: details}
		l.banner()
		if l.run.Collector == zgc || l.run.Collector == g1 {
			l.cycles(part)
		}
		for i := range part.Pauses {
			l.pause(&part.Pauses[i])
		}
		for i := range part.Phases {
			l.phase(&part.Phases[i])
		}
		for i := range part.Stalls {
			l.stall(&part.Stalls[i])
		}
		l.writeTo(out)
	}
	return out.Flush()
}

// logWriter gathers one run's lines.
type logWriter struct {
	run     *results.Run
	details bool
	lines   []logLine
}

type logLine struct {
	at         time.Duration
	tags, text string
	last       bool // It follows other lines of the same time.
}

func (l *logWriter) add(at time.Duration, tags, format string, args ...any) {
	l.lines = append(l.lines, logLine{at: at, tags: tags, text: fmt.Sprintf(format, args...)})
}

func (l *logWriter) writeTo(w io.Writer) {
	slices.SortStableFunc(l.lines, func(a, b logLine) int {
		if a.at != b.at || a.last == b.last {
			return cmp.Compare(a.at, b.at)
		} else if a.last {
			return 1
		}
		return -1
	})
	width := 0 // HotSpot pads the tags to the widest so far.
	for _, line := range l.lines {
		width = max(width, len(line.tags))
		fmt.Fprintf(w, "[%.3fs][info][%-*s] %s\n", line.at.Seconds(), width, line.tags, line.text)
	}
}

func (l *logWriter) banner() {
	using, clock := l.run.Collector, "real time"
	for _, c := range collectors {
		if c.name == l.run.Collector {
			using = c.using
		}
	}
	if l.run.Clock == results.ClockSim {
		clock = simulatedNote
	}
	l.add(0, "gc", "Using %s", using)
	l.add(0, "gc,init", "Version: %s (%s%s, %s)", cmp.Or(l.run.Build, "unknown"), gcrigNote, l.run.Collector, clock)
	if !l.details {
		return
	}
	if heap, known := l.run.HeapBytes.Get(); known {
		l.add(0, "gc,init", "Heap Max Capacity: %dM", heap>>20)
	}
	if workers, known := l.run.GCThreads.Get(); known {
		l.add(0, "gc,init", "Parallel Workers: %d", workers)
	}
	if workers, known := l.run.ConcGCThreads.Get(); known {
		l.add(0, "gc,init", "Concurrent Workers: %d", workers)
	}
}

func millis(d time.Duration) string { return fmt.Sprintf("%.3fms", d.Seconds()*1000) }

func (l *logWriter) pause(p *results.Pause) {
	start := p.Start.Or(0)
	heading := fmt.Sprintf("GC(%d) Pause %s", p.GCID, l.pauseTitle(p))
	if l.run.Collector == zgc { // HotSpot leaves these out of -Xlog:gc, which then shows no pauses.
		l.add(start+p.Duration, "gc,phases", "%s %s", heading, millis(p.Duration))
		return
	}
	if l.details {
		l.add(start, "gc,start", "%s", heading)
	}
	if p.BeforeBytes.IsKnown() && p.AfterBytes.IsKnown() {
		heading += fmt.Sprintf(" %dM->%dM(%dM)", p.BeforeBytes.Or(0)>>20, p.AfterBytes.Or(0)>>20, l.run.HeapBytes.Or(0)>>20)
	}
	l.add(start+p.Duration, "gc", "%s %s", heading, millis(p.Duration))
}

// pauseTitle is the inverse of parseTitle.
func (l *logWriter) pauseTitle(p *results.Pause) string {
	title, cause := wording(p.Kind), wording(p.Cause)
	switch p.Kind {
	case kindYoung, kindMixed, kindConcurrentStart:
		if p.Kind != kindYoung {
			title = "Young (" + title + ")"
		} else if l.run.Collector == g1 {
			title = "Young (Normal)"
		}
		if p.Cause == causeEvacuationFailure && l.run.Collector == g1 {
			title += " (G1 Evacuation Pause)"
		}
	case kindFull:
	default:
		if c := l.run.Collector; c == cms || c == g1 || c == zgc {
			cause = "" // HotSpot gives none for the pauses of their concurrent cycles.
		}
	}
	if cause == "" {
		return title
	}
	return title + " (" + cause + ")"
}

func (l *logWriter) phase(p *results.Phase) {
	tags := "gc"
	switch l.run.Collector {
	case g1:
		tags = "gc,marking"
	case zgc:
		tags = "gc,phases"
	}
	if !p.Concurrent || tags != "gc" && !l.details {
		return
	}
	heading := fmt.Sprintf("GC(%d) Concurrent %s", p.GCID, wording(strings.TrimPrefix(p.Phase, "concurrent-")))
	if l.run.Collector != zgc {
		l.add(p.Start.Or(0), tags, "%s", heading)
	}
	l.add(p.Start.Or(0)+p.Duration, tags, "%s %s", heading, millis(p.Duration))
}

func (l *logWriter) stall(s *results.Stall) {
	kind := "Allocation"
	if strings.Contains(s.Cause, "relocat") {
		kind = "Relocation"
	}
	l.add(s.Start.Or(0)+s.Duration, "gc", "%s Stall (Mutator-%d) %s", kind, s.Mutator, millis(s.Duration))
}

// cycles adds the lines with which G1 and ZGC enclose a concurrent cycle.
func (l *logWriter) cycles(part *results.Set) {
	type cycle struct {
		gcID        int
		start, end  time.Duration
		first, last *results.Pause // ZGC's
	}
	var cycles []*cycle
	byID := map[int]*cycle{}
	extend := func(gcID int, start, duration time.Duration) *cycle {
		if byID[gcID] == nil {
			byID[gcID] = &cycle{gcID: gcID, start: start}
			cycles = append(cycles, byID[gcID])
		}
		c := byID[gcID]
		c.start, c.end = min(c.start, start), max(c.end, start+duration)
		return c
	}
	for _, p := range part.Phases {
		if p.Concurrent {
			extend(p.GCID, p.Start.Or(0), p.Duration)
		}
	}
	if l.run.Collector == zgc {
		for i := range part.Pauses {
			p := &part.Pauses[i]
			c := extend(p.GCID, p.Start.Or(0), p.Duration)
			c.first, c.last = cmp.Or(c.first, p), p
		}
	}
	share := func(size results.Opt[int64]) string {
		return fmt.Sprintf("%dM(%d%%)", size.Or(0)>>20, 100*size.Or(0)/max(l.run.HeapBytes.Or(0), 1))
	}
	for _, c := range cycles {
		heading, tags, outcome := "Concurrent Mark Cycle", "gc", millis(c.end-c.start)
		if c.first != nil {
			heading, tags = "Garbage Collection ("+wording(c.first.Cause)+")", "gc,start"
			outcome = share(c.first.BeforeBytes) + "->" + share(c.last.AfterBytes)
		}
		l.add(c.start, tags, "GC(%d) %s", c.gcID, heading)
		l.add(c.end, "gc", "GC(%d) %s %s", c.gcID, heading, outcome)
		l.lines[len(l.lines)-1].last = true
	}
}

// wording is the inverse of slug.
func wording(name string) string {
	if name == "system-gc" {
		return "System.gc()"
	}
	words := strings.Fields(strings.ReplaceAll(name, "-", " "))
	for i, word := range words {
		if words[i] = strings.ToUpper(word[:1]) + word[1:]; word == "gc" || word == cms {
			words[i] = strings.ToUpper(word)
		}
	}
	return strings.Join(words, " ")
}
