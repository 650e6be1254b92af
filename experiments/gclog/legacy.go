package gclog

import (
	"bytes"
	"cmp"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// The legacy format nests brackets. A pause's record may span many lines, and
// hold other threads' records and the application's output:
//
//	1.0: [GC 1.0: [ParNew: 9K->9K(9K), 0.1 secs]1.1: [CMS1.2: [CMS-concurrent-mark: 0.2/0.3 secs]
//	 (concurrent mode failure): 9K->5K(9K), 0.5 secs] 18K->5K(18K), 0.6 secs]
//
// So the parser keeps a stack of open brackets. To survive the stray brackets
// of other output, those known to end in a duration are closed by nothing else,
// and unknown ones last only to the end of their line.

type bracket uint8

const (
	bracketOther      bracket = iota // lasts at most to the end of its line
	bracketStamped                   // unknown, but stamped as HotSpot's own are
	bracketTimed                     // a part of a pause
	bracketConcurrent                // a concurrent phase
	bracketPause
)

// maxBrackets is far deeper than HotSpot nests them.
const maxBrackets = 32

type legacyState struct {
	open    []bracket
	record  record // valid while open starts with bracketPause
	phaseAt stamp  // of the concurrent phase that opened last, on this line
}

// record is a pause that is being read.
type record struct {
	title
	at     place
	stamp  stamp
	date   []byte // keeps stamp's date past its line
	change heapChange
	inMS   bool // Shenandoah's unit
	bare   bool // It has held nothing but its heading.
}

func (l *legacyState) inRecord() bool { return len(l.open) > 0 && l.open[0] == bracketPause }

func (p *parser) legacyLine(line []byte) {
	l := &p.legacy
	from := 0
	for i, c := range line {
		if c != '[' && c != ']' {
			continue
		}
		text := line[from:i]
		if l.inRecord() {
			p.recordText(text)
		}
		if from = i + 1; c == '[' {
			p.openBracket(line[:i], line[from:])
		} else {
			p.closeBracket(text)
		}
	}
	if l.inRecord() {
		p.recordText(line[from:])
		l.record.bare = false
	}
	kept := l.open[:0]
	for _, b := range l.open {
		if b != bracketOther && (b != bracketStamped && b != bracketConcurrent || l.inRecord()) {
			kept = append(kept, b)
		}
	}
	l.open, l.phaseAt = kept, stamp{}
}

func (p *parser) openBracket(before, text []byte) {
	l := &p.legacy
	b := bracketOther
	switch {
	case len(text) == 0:
	case hasAnyPrefix(text, "GC concurrent-", "CMS-concurrent-", "ASCMS-concurrent-", "Concurrent "):
		b, l.phaseAt = bracketConcurrent, legacyStamp(before)
	case hasPrefix(text, "GC ") && hasAnyPrefix(text[3:], "Worker", "worker", "locker", "ref-proc", "aggregate-data"):
	case hasAnyPrefix(text, "GC", "Full GC", "Pause "):
		p.openRecord(before, text)
		return
	case hasPrefix(text, "Eden: "):
		p.g1Sizes(text)
	case !l.inRecord():
		if hasAnyPrefix(text, "Class Histogram", "pre compact") {
			b = bracketTimed
		}
	default:
		b = p.partOfPause(before, text)
	}
	if len(l.open) < maxBrackets {
		l.open = append(l.open, b)
	}
}

// partOfPause classifies a bracket within a record, and notes what it shows of the pause.
func (p *parser) partOfPause(before, text []byte) bracket {
	r := &p.legacy.record
	r.collector = cmp.Or(collectorOfSpace(text), r.collector)
	r.bare = false
	switch {
	case hasAnyPrefix(text, "1 CMS-initial-mark", "1 ASCMS-initial-mark"):
		r.kind = kindInitialMark
	case hasAnyPrefix(text, "YG occupancy", "1 CMS-remark", "1 ASCMS-remark"):
		r.kind = kindRemark
	case hasAnyPrefix(text, "CMS Perm", "ASCMS Perm"):
	case hasAnyPrefix(text, "CMS", "ASCMS", "Tenured"):
		if r.kind == kindYoung {
			r.kind = kindFull
		}
		return bracketTimed
	case hasAnyPrefix(text, "ParNew", "ASParNew", "DefNew", "Class Histogram", "Rescan", "weak refs", "class unloading", "scrub ",
		"marking phase", "reference processing", "summary phase", "compaction phase", "post compact"):
		return bracketTimed
	case hasSuffix(before, ": ") && len(before) > 2 && isDigit(before[len(before)-3]):
		return bracketStamped
	}
	return bracketOther
}

func (p *parser) openRecord(before, text []byte) {
	l := &p.legacy
	const maxHeading = 200
	heading := text[:min(len(text), maxHeading)]
	if end, closed := titleEnd(heading); closed {
		// Words after the last parenthesis are other output.
		heading = heading[:cmp.Or(bytes.LastIndexByte(heading[:end], ')')+1, end)]
	}
	t := p.titles.get(heading, parseLegacyTitle)
	r := &l.record
	scavengeInRemark := l.inRecord() && len(l.open) < maxBrackets &&
		(r.kind == kindRemark && t.cause == causeFinalRemark || (r.kind == kindRemark || r.bare) && t.cause == "" && t.collector == "")
	if scavengeInRemark {
		r.kind, r.bare = kindRemark, false
		l.open = append(l.open, bracketTimed)
		return
	}
	p.abandonRecord()
	at := legacyStamp(before)
	*r = record{title: t, at: p.at, stamp: at, date: append(r.date[:0], at.date...), inMS: hasPrefix(text, "Pause"), bare: true}
	if r.stamp.atStart = !r.inMS; at.date != nil {
		r.stamp.date = r.date
	}
	l.open = append(l.open, bracketPause)
}

func parseLegacyTitle(heading string) title {
	text := []byte(heading)
	notes := "(" + string(after(text, "("))
	var t title
	switch {
	case hasPrefix(text, "Pause "):
		t = parseTitle(heading[len("Pause "):])
		t.collector = shenandoah
	case hasPrefix(text, "Full GC"):
		t = parseTitle("Full " + notes)
	case hasPrefix(text, "GC remark"):
		t = title{kind: kindRemark, cause: causeG1Cycle, collector: g1}
	case hasPrefix(text, "GC cleanup"):
		t = title{kind: kindCleanup, cause: causeG1Cycle, collector: g1}
	default:
		switch t = parseTitle("Young " + notes); {
		case hasPrefix(text, "GC pause"):
			t.collector = g1
		case t.cause == causeInitialMark:
			t.kind, t.collector = kindInitialMark, cms
		case t.cause == causeFinalRemark:
			t.kind, t.collector = kindRemark, cms
		}
	}
	return t
}

// recordText reads the text between two brackets of a record.
func (p *parser) recordText(text []byte) {
	r := &p.legacy.record
	if len(p.legacy.open) == 1 {
		if change, ok := findHeapChange(text); ok {
			r.change, r.bare = change, false
		}
		if contains(text, ")--") || contains(text, ") --") || hasPrefix(text, "GC--") {
			r.cause = causePromotionFailed
			if r.collector == g1 {
				r.cause = causeEvacuationFailure
			}
		}
	}
	for rest := after(text, "("); len(rest) > 0; rest = after(rest, "(") {
		switch {
		case isDigit(rest[0]):
		case hasPrefix(rest, "promotion failed"):
			r.cause = causePromotionFailed
		case hasPrefix(rest, "concurrent mode failure") && r.cause != causePromotionFailed:
			r.cause = causeModeFailure
		case hasPrefix(rest, "to-space "):
			r.cause = causeEvacuationFailure
		case hasAnyPrefix(rest, "mixed)", "partial)"):
			r.kind = kindMixed
		case hasPrefix(rest, "initial-mark)"):
			r.kind = kindConcurrentStart
		}
	}
}

// closeBracket takes the text since the last bracket.
func (p *parser) closeBracket(text []byte) {
	l := &p.legacy
	inSeconds := hasSuffix(text, " secs")
	if len(l.open) == 0 {
		if inSeconds && !contains(text, "real=") {
			p.log.warn(p.at, "a record ends here whose beginning is missing; if it is a pause, it is left out")
		}
		return
	}
	switch l.open[len(l.open)-1] {
	case bracketTimed:
		if !inSeconds {
			return
		}
	case bracketConcurrent:
		p.legacyPhase(text)
	case bracketPause:
		if l.record.inMS && hasSuffix(text, " ms") || !l.record.inMS && inSeconds {
			p.closeRecord(text)
		} else if !hasSuffix(text, ", start") {
			return
		}
	}
	l.open = l.open[:len(l.open)-1]
}

func legacyDuration(text []byte) (time.Duration, bool) {
	_, duration, ok := cutDuration(text, " secs", time.Second)
	if !ok {
		_, duration, ok = cutDuration(text, " ms", time.Millisecond)
	}
	return duration, ok
}

func (p *parser) closeRecord(text []byte) {
	r := &p.legacy.record
	duration, ok := legacyDuration(text)
	if !ok || r.kind == "" {
		p.log.warn(r.at, "a pause is left out, because its name or duration is damaged")
		return
	}
	p.addPause(results.Pause{Kind: r.kind, Cause: r.cause, Duration: duration, BeforeBytes: r.change.before, AfterBytes: r.change.after}, r.stamp)
	j := p.jvm
	j.suggest(r.collector)
	switch r.kind {
	case kindRemark, kindCleanup, "final-mark", "init-update-refs", "final-update-refs", "final-evac":
		j.lastPause().GCID = j.cycleID
		return
	case kindInitialMark, kindConcurrentStart, "init-mark":
		j.cycleID = j.nextID
	}
	j.lastPause().GCID = j.nextID
	j.nextID++
}

func (p *parser) abandonRecord() {
	if p.legacy.inRecord() {
		p.log.warn(p.legacy.record.at, "a pause is left out, because its record is cut off or damaged")
	}
	p.legacy.open = p.legacy.open[:0]
}

// legacyPhase reads "CMS-concurrent-mark: 0.1/0.2 secs" (CPU and wall time),
// "GC concurrent-mark-end, 0.2 secs" or "Concurrent marking, 200.0 ms".
func (p *parser) legacyPhase(text []byte) {
	duration, timed := legacyDuration(text)
	name := after(text, "oncurrent")
	if end := bytes.IndexAny(name, ",:(0123456789"); timed && end > 0 {
		p.jvm.addPhase(p.jvm.cycleID, p.slugs.get(bytes.TrimSuffix(name[:end], []byte("-end")), slug), duration, p.legacy.phaseAt)
	}
}

// g1Sizes reads "Eden: ... Heap: 24.0M(64.0M)->3.5M(64.0M)", which follows its pause's record.
func (p *parser) g1Sizes(text []byte) {
	const maxLength = 200
	change, ok := findHeapChange(after(text[:min(len(text), maxLength)], "Heap: "))
	if pause := p.jvm.lastPause(); ok && !pause.BeforeBytes.IsKnown() {
		pause.BeforeBytes, pause.AfterBytes = change.before, change.after
	}
}
