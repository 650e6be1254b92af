package gclog

import (
	"bytes"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

func hasSuffix(text []byte, suffix string) bool {
	return len(text) >= len(suffix) && string(text[len(text)-len(suffix):]) == suffix
}

func hasAnyPrefix(text []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if hasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func contains(text []byte, part string) bool { return bytes.Contains(text, []byte(part)) }

// after returns what follows the first label in text, or nothing.
func after(text []byte, label string) []byte {
	_, rest, _ := bytes.Cut(text, []byte(label))
	return rest
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// number is whole + fraction/scale, so that a printed duration is kept exactly.
type number struct{ whole, fraction, scale int64 }

// cutNumber reads the number that text starts with. Its decimal mark is a point or a comma.
func cutNumber(text []byte) (n number, rest []byte, ok bool) {
	const maxDigits, maxScale = 18, 1e9
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		n.whole = n.whole*10 + int64(text[i]-'0')
	}
	if i == 0 || i > maxDigits {
		return number{}, nil, false
	}
	n.scale = 1
	if i+1 < len(text) && (text[i] == '.' || text[i] == ',') && isDigit(text[i+1]) {
		for i++; i < len(text) && isDigit(text[i]); i++ {
			if n.scale < maxScale {
				n.fraction, n.scale = n.fraction*10+int64(text[i]-'0'), n.scale*10
			}
		}
	}
	return n, text[i:], true
}

// trimNumber drops the digits and decimal marks at the end of text.
func trimNumber(text []byte) []byte {
	end := len(text)
	for end > 0 && (isDigit(text[end-1]) || text[end-1] == '.' || text[end-1] == ',') {
		end--
	}
	return text[:end]
}

// maxDuration, ten years, is longer than any uptime.
const maxDuration = 10 * 365 * 24 * time.Hour

func (n number) times(unit int64) int64 { return n.whole*unit + n.fraction*unit/max(n.scale, 1) }

func (n number) duration(unit time.Duration) (time.Duration, bool) {
	if n.scale == 0 || n.whole > int64(maxDuration/unit) {
		return 0, false
	}
	return time.Duration(n.times(int64(unit))), true
}

// durationAfter reads the number of units that follows label.
func durationAfter(text []byte, label string, unit time.Duration) (time.Duration, bool) {
	n, rest, _ := cutNumber(after(text, label))
	duration, ok := n.duration(unit)
	return duration, ok && len(rest) > 0
}

// cutDuration reads the duration that ends text, such as "0.012 secs".
func cutDuration(text []byte, suffix string, unit time.Duration) (before []byte, duration time.Duration, ok bool) {
	if !hasSuffix(text, suffix) {
		return text, 0, false
	}
	text = text[:len(text)-len(suffix)]
	before = trimNumber(text)
	n, rest, _ := cutNumber(bytes.TrimPrefix(text[len(before):], []byte(",")))
	duration, ok = n.duration(unit)
	// Only these stand before a whole number; anything else has damaged it.
	return before, duration, ok && len(rest) == 0 && (hasSuffix(before, " ") || hasSuffix(before, "/") || hasSuffix(before, ")"))
}

// cutSize reads a size such as "512K" or "24.0M", and skips a capacity or share in parentheses after it.
func cutSize(text []byte) (size results.Opt[int64], rest []byte) {
	n, rest, ok := cutNumber(text)
	if !ok || len(rest) == 0 {
		return size, nil
	}
	power := strings.IndexByte("BKMGT", rest[0])
	if power < 0 || n.whole >= 1<<(60-10*power) || n.fraction >= 1<<(60-10*power) {
		return size, nil
	}
	if rest = rest[1:]; hasPrefix(rest, "(") {
		rest = after(rest, ")")
	}
	return results.Known(n.times(1 << (10 * power))), rest
}

// heapChange is how full the heap was before and after a pause.
type heapChange struct{ before, after results.Opt[int64] }

// findHeapChange reads the first word of text that is like "24M->3M(64M)", or
// like "24M(64M)" for no change.
func findHeapChange(text []byte) (change heapChange, ok bool) {
	for word := range bytes.SplitSeq(text, []byte(" ")) {
		before, rest := cutSize(word)
		if !before.IsKnown() {
			continue
		}
		if hasPrefix(rest, "->") {
			after, _ := cutSize(rest[len("->"):])
			return heapChange{before, after}, true
		}
		if contains(word, "(") {
			return heapChange{before, before}, true
		}
	}
	return change, false
}
