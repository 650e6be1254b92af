// Package reproduce reruns the experiments of papers, and judges their claims.
// A paper is one TOML file: a plan, as for a sweep, with claims and figures.
// docs/reproduce.md defines it, and the folder papers has those that ship.
package reproduce

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/reproduce/formula"
	"github.com/gcrig/gcrig/experiments/sweep"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

//go:embed papers/*.toml
var shipped embed.FS

const extension = ".toml"

// Shipped returns the names of the papers that are built in.
func Shipped() (names []string) {
	files, _ := fs.Glob(shipped, "papers/*") // The pattern is sound.
	for _, file := range files {
		names = append(names, nameOf(file))
	}
	slices.Sort(names)
	return names
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Paper is a reproduction.
type Paper struct {
	Name     string            `toml:"-"`
	Title    string            `toml:"title"`
	Citation string            `toml:"citation"`
	Setup    string            `toml:"setup"` // Ours, and how it differs from the paper's.
	Terms    map[string]string `toml:"terms"`
	Claims   []*Claim          `toml:"claim"`
	Charts   []*Chart          `toml:"figure"`

	plan  *plan.Plan
	sweep *sweep.Sweep
}

// ownKeys are those of a paper that a plan does not have.
var ownKeys = []string{"title", "citation", "setup", "terms", "claim", "figure"}

// Open reads a shipped paper, by its name, or a file whose name ends in .toml.
func Open(known catalogue.Catalogue, name string) (*Paper, error) {
	if strings.EqualFold(filepath.Ext(name), extension) {
		p, err := plan.Read(known, name, ownKeys...)
		if err != nil {
			return nil, err
		}
		return decode(p)
	}
	file := strings.ToLower(name) + extension
	text, err := shipped.ReadFile("papers/" + file)
	if err != nil {
		return nil, fmt.Errorf("no paper %q: use a file that ends in %s, or one of %s", name, extension, strings.Join(Shipped(), ", "))
	}
	return Parse(known, file, text)
}

// Parse reads a paper from the text of the file that is named.
func Parse(known catalogue.Catalogue, file string, text []byte) (*Paper, error) {
	p, err := plan.Parse(known, file, text, ownKeys...)
	if err != nil {
		return nil, err
	}
	return decode(p)
}

func decode(p *plan.Plan) (*Paper, error) {
	paper := &Paper{Name: nameOf(p.Name()), plan: p}
	err := toml.NewDecoder(bytes.NewReader(p.Text())).DisallowUnknownFields().Decode(paper)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, e := range unknown.Errors {
			if line, _ := e.Position(); slices.Contains(ownKeys, e.Key()[0]) { // The others are the plan's.
				return nil, fmt.Errorf("%s:%d: no key %q", p.Name(), line, strings.Join(e.Key(), "."))
			}
		}
	} else if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return nil, fmt.Errorf("%s:%d: the value is of the wrong kind: bounds are numbers, series is a list of pairs, and the rest is text in quotes", p.Name(), line)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Name(), err)
	}
	if paper.Title == "" || paper.Citation == "" || paper.Setup == "" || len(paper.Claims) == 0 {
		return nil, fmt.Errorf("%s: a paper needs title, citation and setup above its first table, and a [[claim]]", p.Name())
	}
	if slices.ContainsFunc(p.Blocks, func(b plan.Block) bool { return len(b.Seeds) > 0 }) {
		return nil, fmt.Errorf("%s: a paper has no seeds: --seed and repeat give them", p.Name())
	}
	return paper, nil
}

// Text returns the paper's file.
func (p *Paper) Text() []byte { return p.plan.Text() }

// The limits of Sampling. Each seed has a range of the runs' seeds to itself.
const (
	MaxRepeat = 1000
	MaxSeed   = 1_000_000_000
)

// Sampling says which runs estimate a paper's values.
type Sampling struct {
	Seed   uint64
	Repeat int // If zero, the paper's own.
}

// Prepare checks the plan and every formula, and readies the paper to run.
func (p *Paper) Prepare(s Sampling) (err error) {
	for i := range p.plan.Blocks {
		b := &p.plan.Blocks[i]
		if b.Seeds = []uint64{s.Seed * MaxRepeat}; s.Repeat > 0 {
			b.Repeat = s.Repeat
		}
	}
	if p.sweep, err = sweep.New(p.plan); err != nil {
		return err
	}
	return p.compile(p.sweep.Runs)
}

var plainName = regexp.MustCompile(`^[\pL\pN][\pL\pN_-]{0,59}$`)

func (p *Paper) compile(runs []plan.Run) error {
	compiler, seen := &formula.Compiler{Cells: formula.Cells(p.plan.Known, runs), Terms: p.Terms}, map[string]bool{}
	check := func(what, name string, compile func(*formula.Compiler) error) (err error) {
		switch {
		case !plainName.MatchString(name):
			err = errors.New("a name is up to 60 letters, digits, - and _")
		case seen[what+name]:
			err = errors.New("another has that name")
		default:
			seen[what+name], err = true, compile(compiler)
		}
		if err != nil {
			return fmt.Errorf("%s: %s %q: %w", p.plan.Name(), what, name, err)
		}
		return nil
	}
	err := check("paper", p.Name, func(*formula.Compiler) error { return nil })
	for i := 0; i < len(p.Claims) && err == nil; i++ {
		err = check("claim", p.Claims[i].Name, p.Claims[i].compile)
	}
	for i := 0; i < len(p.Charts) && err == nil; i++ {
		err = check("figure", p.Charts[i].Name, p.Charts[i].compile)
	}
	return err
}
