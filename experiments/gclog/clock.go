package gclog

import (
	"bytes"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// stamp is what stands before a message.
type stamp struct {
	uptime    time.Duration
	hasUptime bool
	date      []byte // unparsed, since few logs need it
	epochMS   int64
	atStart   bool // It dates the start of its event, not the end.
	doubtful  bool // Other output may have run into its digits.
	verbose   bool // The level is debug or trace.
}

const dateLayout = "2006-01-02T15:04:05.000-0700"

func isDate(text []byte) bool {
	return len(text) >= len("2006-01-02T15:04:05.000Z") && text[4] == '-' && text[10] == 'T'
}

func (s *stamp) time() (time.Time, bool) {
	if s.date == nil {
		return time.UnixMilli(s.epochMS), s.epochMS != 0
	}
	date, err := time.Parse(dateLayout, string(s.date))
	if err != nil {
		date, err = time.Parse(time.RFC3339, string(s.date))
	}
	return date, err == nil
}

// decorators reads the unified format's bracketed decorators at the end of
// prefix. Their order is fixed, and puts the uptime in seconds before the
// others, which only their size tells from clock readings.
func decorators(prefix []byte) stamp {
	const leastEpochMS = 1e12 // 2001
	var s stamp
	for prefix = bytes.TrimRight(prefix, " "); hasSuffix(prefix, "]"); {
		open := bytes.LastIndexByte(prefix, '[')
		if open < 0 {
			break
		}
		text := bytes.TrimSpace(prefix[open+1 : len(prefix)-1])
		prefix = prefix[:open]
		if len(text) == 0 || !isDigit(text[0]) {
			s.verbose = s.verbose || string(text) == "debug" || string(text) == "trace"
			continue
		}
		switch n, unit, _ := cutNumber(text); {
		case isDate(text):
			s.date = text
		case string(unit) == "ms" && n.whole >= leastEpochMS:
			s.epochMS = n.whole
		case string(unit) == "ms":
			s.uptime, s.hasUptime = n.duration(time.Millisecond)
		case string(unit) == "s":
			s.uptime, s.hasUptime = n.duration(time.Second)
		case string(unit) == "ns" && !s.hasUptime:
			s.uptime, s.hasUptime = n.duration(time.Nanosecond)
		}
	}
	return s
}

// legacyStamp reads "date: uptime: #id: " at the end of prefix. Each part is
// optional, and two threads may have written theirs at once.
func legacyStamp(prefix []byte) stamp {
	const maxParts = 6
	var s stamp
	for range maxParts {
		part, ok := bytes.CutSuffix(prefix, []byte(": "))
		if !ok {
			break
		}
		if date := part[max(len(part)-len(dateLayout), 0):]; isDate(date) {
			s.date, prefix = date, part[:len(part)-len(date)]
			continue
		}
		prefix = trimNumber(part)
		if id, ok := bytes.CutSuffix(prefix, []byte("#")); ok {
			prefix = id
		} else if n, rest, ok := cutNumber(part[len(prefix):]); ok && n.scale == 1000 && len(rest) == 0 && !s.hasUptime {
			s.uptime, s.hasUptime = n.duration(time.Second)
			s.doubtful = len(prefix) > 0 && !hasSuffix(prefix, ": ") && !hasSuffix(prefix, "]")
		}
	}
	return s
}

// clock turns one JVM's stamps into times: its uptime or, if its first stamp
// has only a date, the time since then.
type clock struct {
	started     bool
	byDate      bool
	firstDate   time.Time
	first, last time.Duration // of all that it has timed
}

func (c *clock) read(s stamp) (at time.Duration, known bool) {
	if !c.started {
		date, dated := s.time()
		if !dated && !s.hasUptime {
			return 0, false
		}
		c.started, c.byDate, c.first = true, !s.hasUptime, s.uptime
		if dated {
			c.firstDate = date
		}
	}
	at, known = s.uptime, s.hasUptime
	if c.byDate {
		date, dated := s.time()
		at = date.Sub(c.firstDate)
		known = dated && at.Abs() < maxDuration
	}
	if known && (!s.doubtful || c.byDate) {
		c.last = max(c.last, at)
	}
	return at, known
}

// span returns the start of an event that has stamp s.
func (c *clock) span(s stamp, duration time.Duration) results.Opt[time.Duration] {
	start, known := c.read(s)
	if !s.atStart {
		start -= duration
	}
	if known {
		c.first = min(c.first, start)
		if !s.doubtful {
			c.last = max(c.last, start+duration)
		}
	}
	return results.KnownIf(start, known)
}
