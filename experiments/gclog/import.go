// Package gclog reads HotSpot's GC logs as results, and writes results as such
// a log. It reads the unified format of JDK 9 and later, and the legacy format
// before it. docs/jvm.md gives the rule by which pauses are counted.
package gclog

import (
	"context"
	"fmt"
	"io"

	"github.com/gcrig/gcrig/experiments/results"
)

// Log is what was read: a run for each start of a JVM.
type Log struct {
	results.Set
	// Warnings holds the first maxWarnings of what the results leave out or
	// assume, and MoreWarnings counts the rest.
	Warnings     []Warning
	MoreWarnings int
}

// Warning is a remark on a file, or on one of its lines.
type Warning struct {
	File    string
	Line    int // 0 for the whole file
	Message string
}

func (w Warning) String() string {
	if w.Line == 0 {
		return fmt.Sprintf("%s: %s", w.File, w.Message)
	}
	return fmt.Sprintf("%s: line %d: %s", w.File, w.Line, w.Message)
}

const maxWarnings = 10_000

// place is a line of a file.
type place struct {
	file string
	line int
}

func (l *Log) warn(at place, format string, args ...any) {
	if len(l.Warnings) == maxWarnings {
		l.MoreWarnings++
		return
	}
	l.Warnings = append(l.Warnings, Warning{at.file, at.line, fmt.Sprintf(format, args...)})
}

// Import reads the logs at paths, each a file, gzipped or not, or a folder of
// logs. The files of a rotated set are read as one log, whatever their order.
func Import(ctx context.Context, paths ...string) (*Log, error) {
	log := &Log{}
	sets, err := rotatedSets(ctx, paths)
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		p := newParser(log, set.name)
		p.unread = set.bytes() / sampleShare
		for _, path := range set.files {
			if err := withFile(path, func(r io.Reader) error { return p.read(ctx, path, r) }); err != nil {
				return nil, err
			}
		}
		if err := p.finish(); err != nil {
			return nil, err
		}
		if missed := set.missed(); len(missed) > 0 {
			log.warn(place{file: set.files[0]}, "%s looks like part of the same rotated set; to read it too, name it", missed[0])
		}
	}
	return log, nil
}

// Read reads one log, which warnings and errors call name.
func Read(ctx context.Context, name string, r io.Reader) (*Log, error) {
	p := newParser(&Log{}, name)
	if err := p.read(ctx, name, r); err != nil {
		return nil, err
	}
	if err := p.finish(); err != nil {
		return nil, err
	}
	return p.log, nil
}
