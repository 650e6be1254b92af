package gclog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gcrig/gcrig/experiments/internal/gz"
	"github.com/gcrig/gcrig/experiments/results"
)

// parser reads the lines of one log. Each line may be in either format, or be
// the application's.
type parser struct {
	log      *Log
	name     string
	at       place
	jvm      *jvm
	runs     int    // that it has added to log
	lastLine []byte // that may have decorators; it dates the end of the log
	rotated  bool   // The next legacy banner opens a new file, not a new JVM.
	unread   int64  // bytes before reserve is due, if positive
	titles   memo[title]
	slugs    memo[string]
	unified  unifiedState
	legacy   legacyState
}

func newParser(log *Log, name string) *parser {
	return &parser{log: log, name: name, jvm: &jvm{}, titles: memo[title]{}, slugs: memo[string]{}}
}

// maxLineBytes bounds memory. A longer line is read in pieces.
const maxLineBytes = 256 << 10

func (p *parser) read(ctx context.Context, file string, r io.Reader) error {
	plain, err := gz.NewReader(r)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	lines := bufio.NewScanner(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, maxLineBytes), maxLineBytes)
	p.at = place{file, 1}
	whole := true // Whether the last piece ended its line.
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size, line := firstLine(data, atEOF)
		whole = size > len(line)
		if p.unread -= int64(size); p.unread <= 0 && p.unread > -int64(size) {
			p.reserve()
		}
		return size, line, ctx.Err()
	})
	for lines.Scan() {
		p.line(lines.Bytes())
		if whole {
			p.at.line++
		}
	}
	if err := lines.Err(); errors.Is(err, io.ErrUnexpectedEOF) {
		p.log.warn(p.at, "the compressed file is cut off here")
	} else if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// sampleShare is the part of a log, 1 in so many bytes, from which its rows are estimated.
const sampleShare = 32

// reserve makes room for all the log's rows, once the sample has been read. In
// a dense log, the memory that doubling would touch costs as much as parsing.
func (p *parser) reserve() {
	const factor = sampleShare + sampleShare/8 // Other parts may be a little denser.
	pauses, phases := &p.jvm.pauses, &p.jvm.phases
	if p.runs > 0 { // The file has many JVMs, whose rows gather in the log.
		if p.runs < len(p.log.Runs) {
			return // Earlier files have rows there too.
		}
		pauses, phases = &p.log.Pauses, &p.log.Phases
	}
	*pauses, *phases = slices.Grow(*pauses, factor*len(*pauses)), slices.Grow(*phases, factor*len(*phases))
}

// firstLine returns the line that data starts with, and its size with the LF,
// CRLF or CR that ends it. The size is 0 if more data is needed.
func firstLine(data []byte, atEOF bool) (int, []byte) {
	line, _, ended := bytes.Cut(data, []byte("\n"))
	if cr := bytes.IndexByte(line, '\r'); cr >= 0 && cr < len(line)-1 && line[cr+1] != '\r' {
		return cr + 1, line[:cr]
	}
	switch {
	case ended:
		return len(line) + 1, line[:len(bytes.TrimRight(line, "\r"))]
	case len(data) > 0 && (atEOF || len(data) == maxLineBytes):
		return len(data), data
	}
	return 0, nil
}

func (p *parser) line(line []byte) {
	if noBreakSpace := "\u00a0"; contains(line, noBreakSpace) { // as in a log copied from a web page
		line = bytes.ReplaceAll(line, []byte(noBreakSpace), []byte(" "))
	}
	if hasPrefix(line, "[") {
		p.lastLine = append(p.lastLine[:0], line...)
	}
	for len(line) > 0 {
		rest, isUnified := p.unifiedLine(line)
		if !isUnified {
			p.legacyLine(line)
			p.notice(line)
			return
		}
		line = rest
	}
}

// finish ends the log, and fails if nothing in it came from a JVM.
func (p *parser) finish() error {
	if end := bytes.Index(p.lastLine, []byte("] ")); end >= 0 {
		p.jvm.clock.read(decorators(p.lastLine[:end+1]))
	}
	p.abandonRecord()
	p.endJVM()
	if p.runs == 0 {
		return fmt.Errorf("%s is not a HotSpot GC log: it names no collector and has no complete pause "+
			"(run Java with -Xlog:gc*:file=gc.log, or on JDK 8 with -Xloggc:gc.log -XX:+PrintGCDetails)", p.at.file)
	}
	return nil
}

// endJVM adds the current JVM's run to the log, and starts another.
func (p *parser) endJVM() {
	p.abandonStarted()
	j := p.jvm
	p.jvm, p.unified = &jvm{}, unifiedState{}
	if !j.hasEvents() && j.run.Collector == "" && !j.sawStart {
		return
	}
	p.runs++
	j.run.RunID = results.FirstRunID + len(p.log.Runs)
	j.run.Workload = filepath.Base(p.name)
	j.addTo(p.log, place{file: p.name})
}

// addPause adds a pause whose record bears the stamp at. An uptime earlier than
// the last pause's shows that another JVM has started.
func (p *parser) addPause(pause results.Pause, at stamp) {
	if at.hasUptime && !at.doubtful {
		if at.uptime < p.jvm.pauseUptime {
			p.endJVM()
		}
		p.jvm.pauseUptime = at.uptime
	}
	pause.Start = p.jvm.clock.span(at, pause.Duration)
	p.jvm.pauses = push(p.jvm.pauses, pause)
}

// memo remembers what was made of the few texts that a log repeats.
type memo[T title | string] map[string]T

func (m memo[T]) get(text []byte, parse func(string) T) T {
	const maxEntries = 1024
	value, ok := m[string(text)]
	if !ok {
		if value = parse(string(text)); len(m) < maxEntries {
			m[string(text)] = value
		}
	}
	return value
}
