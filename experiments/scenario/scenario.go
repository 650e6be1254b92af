// Package scenario answers "what happens if...". It reads a few lines of plain text,
// such as "keep 6m as a; drop a; gc; show", plays them under any collector, and tells
// of each collection and of what each space holds afterwards.
package scenario

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// Scenario is a text that has been checked.
type Scenario struct {
	Name string

	collector    *setting
	settings     []setting
	names        []string // Of its variables, which steps know by index.
	steps        []step
	loadsClasses bool
}

// setting is a flags statement, or the collector statement.
type setting struct {
	place
	collectors []string // All, if there are none.
	flags      []string
}

// step is a statement that does something. Its verb says which operands it has.
type step struct {
	line      int
	verb      string
	variables []int
	object    object
	text      string
	size      region.Bytes
	duration  time.Duration
	rounds    int
	body      []step
}

// object is what keep and allocate make.
type object struct {
	kind kind
	size region.Bytes
	of   int // The variable that it is made from.
}

// place is a line of a scenario.
type place struct {
	source string
	line   int
}

func (p place) wrap(err error) error { return &Error{p.source, p.line, err} }

// Error is a fault in a scenario, or what ended it.
type Error struct {
	Source string
	Line   int
	Cause  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s, line %d: %v", e.Source, e.Line, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

//go:embed shipped/*.txt
var shipped embed.FS

// textbook is the flags that the statement "textbook" stands for.
//
//go:embed textbook.txt
var textbook string

// Shipped returns the names of the scenarios that come with gcrig.
func Shipped() (names []string) {
	files, _ := shipped.ReadDir("shipped")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".txt"))
	}
	slices.Sort(names)
	return names
}

// Text returns a shipped scenario. Letter case and hyphens in its name do not matter.
func Text(name string) (string, error) {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }
	for _, known := range Shipped() {
		if plain(known) == plain(name) {
			text, err := shipped.ReadFile("shipped/" + known + ".txt")
			return string(text), err
		}
	}
	return "", fmt.Errorf("no shipped scenario %q: the nearest is %s, and gcrig list scenarios shows them all", name, option.Nearest(name, Shipped()))
}

// Open reads the scenario in a file or, if there is no such file, the shipped one of that name.
func Open(name string) (*Scenario, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		text, err := Text(name)
		if err != nil {
			return nil, fmt.Errorf("no such file, and %w", err)
		}
		return Parse(name, strings.NewReader(text))
	}
	if err != nil {
		return nil, err
	}
	s, err := Parse(name, file)
	return s, errors.Join(err, file.Close())
}
