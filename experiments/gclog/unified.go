package gclog

import (
	"bytes"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// unifiedState is what the unified format's lines leave for later ones.
type unifiedState struct {
	started     []startedPause // whose line with the duration has not come
	cycles      map[int]*zCycle
	exhaustedID results.Opt[int] // the collection that last ran out of to-space
}

type startedPause struct {
	gcID int
	at   place
}

// zCycle is a running cycle of ZGC, which gives a cause and sizes for it as a whole.
type zCycle struct {
	cause  string
	pauses []int // indices in jvm.pauses
}

// unifiedLine reads a line like "[0.1s][info][gc] GC(3) message", if it is one.
// Where a record is cut off and the next follows on the same line, it returns that.
func (p *parser) unifiedLine(line []byte) (rest []byte, ok bool) {
	prefix, gcID, message, ok := cutGCID(line)
	if !ok {
		return nil, false
	}
	if open := bytes.IndexByte(message, '['); open >= 0 {
		message, rest = message[:open], message[open:]
	}
	message = bytes.TrimRight(message, " \t")
	generation := ""
	if len(message) > 3 && message[1] == ':' { // of generational ZGC
		generation, message = "young-", message[3:]
		if hasPrefix(after(line[len(prefix):], ") "), "O") {
			generation = "old-"
		}
	}
	switch {
	case hasPrefix(message, "Pause"):
		p.unifiedPause(gcID, bytes.TrimSpace(message[len("Pause"):]), decorators(prefix))
	case hasPrefix(message, "Concurrent "):
		p.unifiedPhase(gcID, generation, message[len("Concurrent "):], prefix)
	case hasAnyPrefix(message, "Garbage Collection (", "Major Collection (", "Minor Collection ("):
		p.zCycleLine(gcID, message, decorators(prefix))
	case hasAnyPrefix(message, "Allocation Stall (", "Relocation Stall ("):
		p.notice(line)
	case hasPrefix(message, "To-space exhausted"):
		p.unified.exhaustedID = results.Known(gcID)
	case p.jvm.run.Collector == "":
		p.jvm.suggest(collectorOfSpace(message))
	}
	return rest, true
}

func cutGCID(line []byte) (prefix []byte, gcID int, message []byte, ok bool) {
	for from := 0; ; {
		at := bytes.Index(line[from:], []byte("GC("))
		if at < 0 {
			return nil, 0, nil, false
		}
		from += at + len("GC(")
		if n, rest, _ := cutNumber(line[from:]); hasPrefix(rest, ") ") {
			return line[:from-len("GC(")], int(n.whole), bytes.TrimLeft(rest[1:], " "), true
		}
	}
}

// isZSubPhase reports whether text is one thread's part of a pause or phase,
// which ZGC prints in the same words at finer levels.
func (p *parser) isZSubPhase(text []byte) bool {
	if c := p.jvm.run.Collector; c != zgc && c != "" {
		return false
	}
	return hasAnyPrefix(text, "Roots", "Weak Roots", "Mark Try") ||
		hasAnyPrefix(after(text, " ("), "ZWorker", "XWorker", "ZDriver", "XDriver", "VM Thread")
}

func (p *parser) unifiedPause(gcID int, text []byte, at stamp) {
	end, closed := titleEnd(text)
	statistic := hasPrefix(text[end:], "=") || contains(text[end:], " us") // of Shenandoah
	if at.verbose || statistic || p.isZSubPhase(text) {
		return
	}
	t := p.titles.get(text[:end], parseTitle)
	if end == len(text) && closed {
		p.startPause(gcID)
		return
	}
	p.unified.started = slices.DeleteFunc(p.unified.started, func(s startedPause) bool { return s.gcID == gcID })
	sizes, duration, timed := cutDuration(text, "ms", time.Millisecond)
	if !timed || t.kind == "" {
		p.log.warn(p.at, "a pause is left out, because its record is cut off or damaged")
		return
	}
	change, _ := findHeapChange(sizes[min(end, len(sizes)):])
	pause := results.Pause{GCID: gcID, Kind: t.kind, Cause: t.cause, Duration: duration, BeforeBytes: change.before, AfterBytes: change.after}
	switch { // What the heading does not say.
	case p.unified.exhaustedID == results.Known(gcID):
		pause.Cause = causeEvacuationFailure
	case t.cause != "":
		if t.kind == kindInitialMark && !p.jvm.isGcrig { // G1's name for it in JDK 9 and 10
			pause.Kind = kindConcurrentStart
		}
	case t.kind == kindInitialMark:
		pause.Cause, t.collector = causeInitialMark, cms
	case t.kind == kindRemark && p.jvm.run.Collector == cms:
		pause.Cause = causeFinalRemark
	case t.kind == kindCleanup || t.kind == kindRemark && p.jvm.run.Collector == g1:
		pause.Cause = causeG1Cycle
	}
	p.absorbNested(&pause)
	p.addPause(pause, at)
	p.jvm.suggest(t.collector)
	if cycle := p.unified.cycles[gcID]; cycle != nil {
		p.jvm.lastPause().Cause = cycle.cause
		cycle.pauses = append(cycle.pauses, len(p.jvm.pauses)-1)
	}
}

// startPause notes a pause's first line, so that it is reported if its last never comes.
func (p *parser) startPause(gcID int) {
	const maxNesting = 3 // a full collection in a young one in a remark
	started := p.unified.started
	if n := len(started); n == maxNesting || n > 0 && started[n-1].gcID >= gcID {
		p.abandonStarted()
	}
	p.unified.started = append(p.unified.started, startedPause{gcID, p.at})
}

func (p *parser) abandonStarted() {
	for _, s := range p.unified.started {
		p.log.warn(s.at, "a pause is left out, because it begins here and the log does not give its duration")
	}
	p.unified.started = p.unified.started[:0]
}

// absorbNested takes back the last pause if it was part of outer. The inner
// one ends first, but has the later number.
func (p *parser) absorbNested(outer *results.Pause) {
	j := p.jvm
	inner := j.lastPause()
	if len(j.pauses) == j.safepointed || inner.GCID <= outer.GCID || inner.Duration > outer.Duration {
		return
	}
	switch {
	case outer.Kind == kindYoung && inner.Kind == kindFull && inner.GCID == outer.GCID+1:
		outer.Kind = kindFull
	case outer.Kind != kindRemark || inner.Cause != causeFinalRemark:
		return
	}
	j.pauses = j.pauses[:len(j.pauses)-1]
}

func (p *parser) unifiedPhase(gcID int, generation string, text, prefix []byte) {
	name, duration, timed := cutDuration(text, "ms", time.Millisecond)
	if !timed {
		return
	}
	at := decorators(prefix)
	end := bytes.IndexAny(name, "(:0123456789")
	if end < 0 {
		end = len(name)
	} else if name[end] == ':' { // a statistic
		return
	}
	if !at.verbose && !p.isZSubPhase(text) {
		p.jvm.addPhase(gcID, generation+p.slugs.get(name[:end], slug), duration, at)
	}
}

// zCycleLine reads "Major Collection (Warmup)", which opens a cycle, or the same
// with sizes, which closes it.
func (p *parser) zCycleLine(gcID int, message []byte, at stamp) {
	j, u := p.jvm, &p.unified
	j.sawZCycle = true
	j.suggest(zgc)
	j.clock.read(at)
	end, _ := titleEnd(message)
	if end == len(message) {
		if u.cycles == nil {
			u.cycles = map[int]*zCycle{}
		}
		u.cycles[gcID] = &zCycle{cause: p.slugs.get(after(message, "("), slug)}
		return
	}
	cycle := u.cycles[gcID]
	delete(u.cycles, gcID)
	if change, ok := findHeapChange(message[end:]); ok && cycle != nil && len(cycle.pauses) > 0 {
		if first, last := cycle.pauses[0], cycle.pauses[len(cycle.pauses)-1]; max(first, last) < len(j.pauses) {
			j.pauses[first].BeforeBytes, j.pauses[last].AfterBytes = change.before, change.after
		}
	}
}
