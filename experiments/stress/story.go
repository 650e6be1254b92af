package stress

import (
	"fmt"
	"strings"
	"sync"
)

// story is what the mutators and the collector did, in order. A nil one records nothing.
type story struct {
	mu    sync.Mutex
	lines []string
}

const collectorSays = "collector: "

// event adds a collection or phase that begins. Those with nothing between them share a line.
func (s *story) event(name string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.lines) - 1; last >= 0 && strings.HasPrefix(s.lines[last], collectorSays) {
		s.lines[last] += ", " + name
	} else {
		s.lines = append(s.lines, collectorSays+name)
	}
}

// words is plain text among the things that a line names.
type words string

func (w words) String() string { return string(w) }

type size struct {
	n    int
	unit string
}

func sized(n int, unit string) size { return size{n, unit} }

func (s size) String() string { return fmt.Sprintf("(%d %s)", s.n, s.unit) }

func (a *actor) say(verb string, things ...fmt.Stringer) {
	s := a.story
	if s == nil {
		return
	}
	line := a.m.String() + ": " + verb
	for _, thing := range things {
		line += " " + thing.String()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines, line)
}
