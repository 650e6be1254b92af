package gclog

import (
	"cmp"
	"strings"
	"unicode"
)

// Collectors, as gcrig names them.
const (
	serial     = "serial"
	parallel   = "parallel"
	cms        = "cms"
	g1         = "g1"
	zgc        = "zgc"
	shenandoah = "shenandoah"
)

// collectors gives each one's name in the line "Using ...", and its option.
var collectors = []struct{ name, using, option string }{
	{serial, "Serial", "+UseSerialGC"},
	{parallel, "Parallel", "+UseParallel"}, // GC or OldGC
	{cms, "Concurrent Mark Sweep", "+UseConcMarkSweepGC"},
	{g1, "G1", "+UseG1GC"},
	{zgc, "The Z Garbage Collector", "+UseZGC"},
	{shenandoah, "Shenandoah", "+UseShenandoahGC"},
	{"nogc", "Epsilon", "+UseEpsilonGC"},
}

// collectorOfSpace returns the collector that has the space whose name starts text, or "".
func collectorOfSpace(text []byte) string {
	switch {
	case hasAnyPrefix(text, "PSYoungGen", "ParOldGen", "PSOldGen"):
		return parallel
	case hasAnyPrefix(text, "ParNew", "CMS", "1 CMS", "ASParNew", "ASCMS"):
		return cms
	case hasAnyPrefix(text, "DefNew", "Tenured"):
		return serial
	}
	return ""
}

// The kinds and causes that are not just HotSpot's words.
const (
	kindYoung           = "young"
	kindMixed           = "mixed"
	kindConcurrentStart = "concurrent-start"
	kindFull            = "full"
	kindInitialMark     = "initial-mark"
	kindRemark          = "remark"
	kindCleanup         = "cleanup"

	causeEvacuationFailure = "evacuation-failure"
	causePromotionFailed   = "promotion-failed"
	causeModeFailure       = "concurrent-mode-failure"
	causeInitialMark       = "cms-initial-mark"
	causeFinalRemark       = "cms-final-remark"
	causeG1Cycle           = "g1-concurrent-cycle"
)

// slug turns "System.gc()" into "system-gc".
func slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words, "-")
}

// title is what a pause's heading says.
type title struct{ kind, cause, collector string }

// parseTitle reads a heading such as "Young (Mixed) (G1 Evacuation Pause)".
func parseTitle(text string) title {
	name, notes, _ := strings.Cut(text, "(")
	t := title{kind: slug(name)}
	switch t.kind {
	case "mark-start", "mark-end", "relocate-start":
		return title{kind: t.kind, collector: zgc}
	case "init-mark", "final-mark", "init-update-refs", "final-update-refs", "final-roots", "final-evac", "degenerated-gc":
		return title{kind: t.kind, collector: shenandoah} // Its notes are not causes.
	}
	for note := range strings.SplitSeq(notes, " (") {
		switch note := slug(note); {
		case note == "normal" || note == "prepare-mixed" || note == "concurrent-end":
			t.collector = g1
		case note == kindMixed || note == kindConcurrentStart:
			t.kind, t.collector = note, g1
		case strings.HasPrefix(note, causeEvacuationFailure):
			t.cause = causeEvacuationFailure
		case note == "system": // JDK 6
			t.cause = "system-gc"
		case note != kindYoung && note != kindInitialMark && !strings.HasPrefix(note, "to-space"):
			t.cause = cmp.Or(t.cause, note)
		}
	}
	if strings.HasPrefix(t.cause, "g1-") {
		t.collector = g1
	}
	return t
}

// titleEnd returns the length of the words and parentheses that start text. It
// is false if the text ends within parentheses.
func titleEnd(text []byte) (end int, closed bool) {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && c != ' ' && (c|0x20 < 'a' || c|0x20 > 'z'):
			return i, true
		}
	}
	return len(text), depth == 0
}
