// Package plan reads the TOML plan of a sweep, and expands it into runs.
// docs/sweeps.md defines the keys.
package plan

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
)

// The limits of a plan.
const (
	MaxText = 64 * region.KiB
	MaxRuns = 100_000
)

// Plan is a parsed plan. A program may change its blocks before it calls Runs.
type Plan struct {
	Blocks []Block
	// Known is the catalogue that its names come from.
	Known catalogue.Catalogue

	source source
	uses   []use
}

// Block is one cross product of settings. An empty list means the default.
type Block struct {
	Name       string // Empty in a plan with no [[block]].
	Collectors []string
	Workloads  []string
	Inputs     []string // For workloads that are made from a file; relative to the plan.
	Scales     []string
	Heaps      []Heap
	Mutators   []int
	GCThreads  []int
	Sizes      []int
	Ops        []int64
	Seeds      []uint64
	SimCores   []int  // 0 is the real clock.
	Costs      string // The file of the simulated clock's cost table; relative to the plan.
	Verify     []bool
	Faults     []string // Empty text is no fault.
	Options    map[string][]string
	Repeat     int
	Timeout    time.Duration
	// MinHeapCollector is the collector whose minimum a Heap's Factor multiplies, or Own.
	MinHeapCollector string

	at place
}

// Own as MinHeapCollector gives each collector multiples of its own minimum, under its own options.
const Own = "own"

// Heap is a size, or a multiple of the minimum.
type Heap struct {
	Bytes  region.Bytes
	Factor float64
}

func (h Heap) String() string {
	if h.Factor > 0 {
		return fmt.Sprintf("%vx", h.Factor)
	}
	return h.Bytes.String()
}

// use is where an option was given, so that one which reaches no run can be refused.
type use struct {
	name  string
	block int // -1 at the top level.
	at    place
}

// Text returns the plan as it was written, in UTF-8 with LF line ends.
func (p *Plan) Text() []byte { return p.source.text }

// Name returns the name of the plan's file.
func (p *Plan) Name() string { return p.source.name }

// Read parses the plan in a file, as Parse does.
func Read(known catalogue.Catalogue, path string, extra ...string) (*Plan, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Only read.
	text, err := io.ReadAll(io.LimitReader(file, int64(MaxText)+1))
	if err != nil {
		return nil, err
	}
	return Parse(known, path, text, extra...)
}

// Parse parses a plan. It passes over the top-level keys and tables named in
// extra, which the caller decodes from the same text.
func Parse(known catalogue.Catalogue, name string, text []byte, extra ...string) (*Plan, error) {
	if len(text) > int(MaxText) {
		return nil, fmt.Errorf("%s is too long for a plan: the limit is %v", name, MaxText)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// Text from a web page has no-break spaces.
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(string(text)))
	p := &Plan{Known: openOnce(known), source: source{name, text}}
	entries, err := p.source.entries(extra)
	if err != nil {
		return nil, err
	}
	// sections[0] is the top level, which every block inherits wherever it stands.
	sections := [][]entry{nil}
	var headers []place
	for _, e := range entries {
		switch inBlock := strings.EqualFold(e.path[0], blockTable); {
		case !inBlock:
			sections[0] = append(sections[0], e)
		case len(e.path) == 1 && e.kind == unstable.ArrayTable:
			sections, headers = append(sections, nil), append(headers, e.at)
		case len(e.path) == 1 || len(headers) == 0:
			return nil, p.source.errorAt(e.at, errors.New("a block starts with the line [[block]]"))
		default:
			e.path = e.path[1:]
			sections[len(headers)] = append(sections[len(headers)], e)
		}
	}
	top := Block{Options: map[string][]string{}, Repeat: 1, Timeout: 10 * time.Minute, MinHeapCollector: "serial"}
	if err := p.fill(&top, -1, sections[0]); err != nil {
		return nil, err
	}
	for i, at := range headers {
		block := top
		block.Name, block.Options, block.at = fmt.Sprintf("block-%d", i+1), maps.Clone(top.Options), at
		if err := p.fill(&block, i, sections[i+1]); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(p.Blocks, func(b Block) bool { return b.Name == block.Name }) {
			return nil, p.source.errorAt(at, fmt.Errorf("two blocks are called %q", block.Name))
		}
		p.Blocks = append(p.Blocks, block)
	}
	if len(headers) == 0 {
		p.Blocks = []Block{top}
	}
	return p, nil
}

const (
	blockTable   = "block"
	optionsTable = "options"
)

// fill sets what a section gives. Keys match in any letter case.
func (p *Plan) fill(b *Block, index int, section []entry) error {
	keys, seen := b.keys(p.Known, index >= 0), map[string]bool{}
	for _, e := range section {
		first, whole := strings.ToLower(e.path[0]), strings.ToLower(strings.Join(e.path, "."))
		var err error
		switch set, known := keys[first]; {
		case seen[whole]:
			err = fmt.Errorf("%q is given twice", e.name())
		case first == optionsTable && len(e.path) == 1 && e.kind == unstable.Table:
		case first == optionsTable && len(e.path) == 2 && e.kind == unstable.KeyValue:
			err = p.setOption(b, index, e, keys[strings.ToLower(e.name())] != nil)
		case first == optionsTable:
			err = errors.New("options go under the line [options], each like MaxGCPauseMillis = [5, 20]")
		case !known:
			err = p.unknownKey(e.path[0], append(slices.Sorted(maps.Keys(keys)), optionsTable, blockTable))
		case len(e.path) > 1 || e.kind != unstable.KeyValue:
			err = fmt.Errorf("%s is not a table: write %s = VALUE", first, first)
		default:
			if err = set(e.values); err != nil {
				err = fmt.Errorf("%s: %w", first, err)
			}
		}
		if seen[whole] = true; err != nil {
			return p.source.errorAt(e.at, err)
		}
	}
	return nil
}

func (p *Plan) option(name string) *option.Info {
	for _, entry := range p.Known.Options() {
		if strings.EqualFold(entry.Item.Name, name) {
			return entry.Item
		}
	}
	return nil
}

func (p *Plan) unknownKey(name string, keys []string) error {
	if p.option(name) != nil {
		return fmt.Errorf("%s is an option: put it under [options], or [block.options] in a block", name)
	}
	return fmt.Errorf("no key %q: the nearest is %s", name, option.Nearest(name, keys))
}

func (p *Plan) setOption(b *Block, index int, e entry, isKey bool) error {
	info := p.option(e.name())
	switch {
	case info == nil && isKey:
		return fmt.Errorf("%s is not an option: move it above the table of options", e.name())
	case info == nil:
		return p.Known.Refuse(e.name(), "")
	}
	b.Options[info.Name], p.uses = e.values, append(p.uses, use{info.Name, index, e.at})
	return nil
}
