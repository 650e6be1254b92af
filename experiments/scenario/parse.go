package scenario

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gcrig/gcrig/region"
)

// The limits of a scenario.
const (
	maxText    = region.MiB
	maxNesting = 32
	maxNames   = 1000
	maxSteps   = 1_000_000 // With every repeat counted.
	maxSleep   = time.Minute
)

type parser struct {
	*Scenario
	place
	words
	blocks    []block // The whole scenario, and those that are open within it.
	variables map[string]int
	total     int // Of steps to play.
}

type block struct {
	step
	times int // That its body will run.
}

// Parse reads a scenario. name stands for it in errors.
func Parse(name string, r io.Reader) (*Scenario, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, utf.BOMOverride(transform.Nop)), int64(maxText)+1))
	if err != nil {
		return nil, err
	}
	if len(text) > int(maxText) {
		return nil, fmt.Errorf("%s is too long for a scenario: the limit is %v", name, maxText)
	}
	p := &parser{Scenario: &Scenario{Name: name}, place: place{source: name}, blocks: []block{{times: 1}}, variables: map[string]int{}}
	if err := p.parse(string(text)); err != nil {
		return nil, err
	}
	if open := p.blocks[len(p.blocks)-1]; len(p.blocks) > 1 {
		return nil, place{name, open.line}.wrap(fmt.Errorf("this %s has no end", open.verb))
	}
	if p.steps = p.blocks[0].body; len(p.steps) == 0 {
		return nil, fmt.Errorf("%s does nothing: write statements such as \"keep 6m as a; drop a; gc; show\"", name)
	}
	return p.Scenario, nil
}

func (p *parser) parse(text string) error {
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		p.line++
		code, _, _ := strings.Cut(line, "#")
		for statement := range strings.SplitSeq(code, ";") {
			if err := p.statement(statement); err != nil {
				return p.wrap(err)
			}
		}
	}
	return nil
}

// operands reads what follows each verb that makes a step.
var operands = map[string]func(*parser, *step) error{
	"keep":     (*parser).keep,
	"allocate": (*parser).allocate,
	"drop":     (*parser).drop,
	"link":     (*parser).link,
	"unlink":   (*parser).operand,
	"lock":     (*parser).operand,
	"show":     (*parser).operandList,
	"churn":    (*parser).churn,
	"sleep":    (*parser).sleep,
	"repeat":   (*parser).repeat,
	"say":      func(p *parser, s *step) error { s.text = p.rest(); return nil }, //nolint:unparam // The table sets the signature.
	"gc":       func(*parser, *step) error { return nil },
	"try":      func(*parser, *step) error { return nil },
}

func (p *parser) statement(text string) (err error) {
	if p.words, err = split(text); err != nil || p.done() {
		return err
	}
	switch verb := p.next(); verb {
	case "end":
		err = p.end()
	case "collector", "flags", "textbook":
		err = p.setUp(verb)
	default:
		err = p.step(verb)
	}
	if err == nil && !p.done() {
		return fmt.Errorf("%q is left over at the end of %q", p.rest(), strings.TrimSpace(text))
	}
	return err
}

func (p *parser) step(verb string) error {
	read, known := operands[verb]
	if !known {
		verbs := append(slices.Sorted(maps.Keys(operands)), "end", "collector", "flags", "textbook")
		return fmt.Errorf("no statement %q: use one of %s", verb, strings.Join(verbs, ", "))
	}
	s := step{line: p.line, verb: verb, rounds: 1}
	if err := read(p, &s); err != nil {
		return err
	}
	open := &p.blocks[len(p.blocks)-1]
	if p.total += open.times * max(len(s.variables), 1); p.total > maxSteps || s.rounds > maxSteps/open.times {
		return fmt.Errorf("with its repeats, the scenario has over %d steps", maxSteps)
	}
	switch {
	case verb != "repeat" && verb != "try" && verb != "lock":
		open.body = append(open.body, s)
	case len(p.blocks) > maxNesting:
		return fmt.Errorf("blocks are nested over %d deep", maxNesting)
	default:
		p.blocks = append(p.blocks, block{s, open.times * s.rounds})
	}
	return nil
}

func (p *parser) end() error {
	last := len(p.blocks) - 1
	if last == 0 {
		return errors.New("there is no repeat, try or lock for this end")
	}
	if len(p.blocks[last].body) == 0 {
		return fmt.Errorf("the %s that ends here is empty", p.blocks[last].verb)
	}
	p.blocks[last-1].body = append(p.blocks[last-1].body, p.blocks[last].step)
	p.blocks = p.blocks[:last]
	return nil
}

func (p *parser) setUp(verb string) error {
	s := setting{place: p.place}
	switch {
	case p.total > 0:
		return fmt.Errorf("%s holds for the whole scenario: put it before the first step", verb)
	case verb == "textbook":
		return p.textbook()
	case verb == "collector" && (p.done() || p.collector != nil):
		return errors.New("name the collector once, as in \"collector serial\"")
	case verb == "collector":
		s.collectors, p.collector = []string{p.next()}, &s
		return nil
	}
	if p.accept("for") {
		for !p.done() && !strings.HasPrefix(p.words[0], "-") {
			s.collectors = append(s.collectors, strings.TrimSuffix(p.next(), ":"))
		}
	}
	if s.flags, p.words = p.words, nil; len(s.flags) == 0 {
		return errors.New("flags needs some, as in \"flags -Xmx100m\" or \"flags for serial cms -Xmn50m\"")
	}
	p.settings = append(p.settings, s)
	return nil
}

// textbook adds the flags of that name, as if they stood on this line.
func (p *parser) textbook() error {
	inner := &parser{Scenario: &Scenario{}}
	err := inner.parse(textbook)
	for _, s := range inner.settings {
		s.place = p.place
		p.settings = append(p.settings, s)
	}
	return err
}

// known reads the name of a variable that an earlier keep has set.
func (p *parser) known() (int, error) {
	if p.done() {
		return 0, errors.New("a name is missing at the end")
	}
	name := p.next()
	variable, ok := p.variables[name]
	if !ok {
		return 0, fmt.Errorf("nothing has been kept as %q", name)
	}
	return variable, nil
}

func (p *parser) operand(s *step) error {
	variable, err := p.known()
	s.variables = append(s.variables, variable)
	return err
}

func (p *parser) operandList(s *step) (err error) {
	for err == nil && !p.done() {
		err = p.operand(s)
	}
	return err
}

func (p *parser) keep(s *step) (err error) {
	if s.object, err = p.object(); err != nil {
		return err
	}
	if !p.accept("as") && s.object.kind != resurrecting {
		return nil
	}
	if p.done() {
		return errors.New("a name is missing, as in \"keep 6m as a\"")
	}
	for !p.done() {
		name := p.next()
		if _, seen := p.variables[name]; !seen {
			if !unicode.IsLetter([]rune(name)[0]) || name == "all" {
				return fmt.Errorf("%q cannot be a name: use any word that starts with a letter, but \"all\"", name)
			}
			if len(p.names) == maxNames {
				return fmt.Errorf("there are over %d names: a keep with no name holds any number of objects", maxNames)
			}
			p.variables[name], p.names = len(p.names), append(p.names, name)
		}
		s.variables = append(s.variables, p.variables[name])
	}
	return nil
}

func (p *parser) allocate(s *step) (err error) {
	if s.object, err = p.object(); err == nil && s.object.kind == resurrecting {
		return errors.New("a resurrecting object needs a name to return to: use keep")
	}
	return err
}

func (p *parser) drop(s *step) error {
	if p.accept("all") {
		return nil
	}
	if err := p.operand(s); err != nil {
		return err
	}
	return p.operandList(s)
}

func (p *parser) link(s *step) error {
	if err := p.operand(s); err != nil {
		return err
	}
	if !p.accept("to") {
		return errors.New("write \"link a to b\"")
	}
	return p.operand(s)
}

func (p *parser) churn(s *step) (err error) {
	if !p.accept("until") {
		return nil
	}
	if s.text = p.next(); !p.accept("holds") {
		return errors.New("write \"churn until old holds 2m\"")
	}
	s.size, err = p.size()
	return err
}

func (p *parser) sleep(s *step) (err error) {
	text := strings.ToLower(strings.ReplaceAll(p.rest(), " ", ""))
	if s.duration, err = time.ParseDuration(text); err != nil || s.duration < 0 || s.duration > maxSleep {
		return fmt.Errorf("%q is not a time of up to %v: write one like 400ms or 2s", text, maxSleep)
	}
	return nil
}

func (p *parser) repeat(s *step) (err error) {
	text := p.next()
	if s.rounds, err = strconv.Atoi(text); err != nil || s.rounds < 1 {
		return fmt.Errorf("%q is not a number of rounds: write \"repeat 3\"", text)
	}
	p.accept("times")
	return nil
}
