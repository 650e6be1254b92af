package plan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// source is a plan's text, for messages that name a line.
type source struct {
	name string
	text []byte
}

// place is an offset in a source.
type place uint32

func (s source) errorAt(at place, err error) error {
	return fmt.Errorf("%s:%d: %w", s.name, 1+bytes.Count(s.text[:at], []byte("\n")), err)
}

// entry is a key and its values, or the header of a table.
type entry struct {
	path   []string
	at     place
	kind   unstable.Kind // KeyValue, Table or ArrayTable.
	values []string      // One value is a list of one.
}

// entries lists what the source sets, but for the top-level keys and tables in skip.
// It walks the syntax tree, as a decoded document no longer knows its lines.
func (s source) entries(skip []string) ([]entry, error) {
	if err := toml.Unmarshal(s.text, &struct{}{}); err != nil {
		return nil, s.syntaxError(err)
	}
	var parser unstable.Parser
	var all []entry
	var table []string
	for parser.Reset(s.text); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			table = nil
		}
		e := newEntry(table, node)
		if node.Kind != unstable.KeyValue {
			table = e.path
		}
		if slices.Contains(skip, e.path[0]) {
			continue
		}
		var err error
		if all, err = s.appendEntry(all, e, node); err != nil {
			return nil, err
		}
	}
	return all, parser.Error()
}

func (s source) syntaxError(err error) error {
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s is not valid TOML: %w", s.name, err)
	}
	line, _ := syntax.Position()
	return fmt.Errorf(`%s:%d: not valid TOML (%s); a line reads like heaps = ["32m", "2x"]`,
		s.name, line, strings.Join(strings.Fields(strings.TrimPrefix(syntax.Error(), "toml: ")), " "))
}

func newEntry(table []string, node *unstable.Node) entry {
	e := entry{path: slices.Clone(table), kind: node.Kind}
	for keys := node.Key(); keys.Next(); {
		e.path, e.at = append(e.path, string(keys.Node().Data)), place(keys.Node().Raw.Offset)
	}
	return e
}

func (s source) appendEntry(all []entry, e entry, node *unstable.Node) (_ []entry, err error) {
	if node.Kind != unstable.KeyValue {
		return append(all, e), nil
	}
	items := []*unstable.Node{node.Value()}
	if kind := items[0].Kind; kind == unstable.Array || kind == unstable.InlineTable {
		items = nil
		for children := node.Value().Children(); children.Next(); {
			items = append(items, children.Node())
		}
		if kind == unstable.InlineTable {
			for _, item := range items {
				if all, err = s.appendEntry(all, newEntry(e.path, item), item); err != nil {
					return nil, err
				}
			}
			return all, nil
		}
	}
	for _, item := range items {
		text, ok := scalar(item)
		if !ok {
			return nil, s.errorAt(e.at, fmt.Errorf("%q takes a value or a list of values: numbers, true, false or text in quotes", e.name()))
		}
		e.values = append(e.values, text)
	}
	if len(items) == 0 {
		return nil, s.errorAt(e.at, fmt.Errorf("%q is an empty list: give it a value or leave it out", e.name()))
	}
	return append(all, e), nil
}

func (e entry) name() string { return e.path[len(e.path)-1] }

// scalar spells a value as a command line would.
func scalar(node *unstable.Node) (string, bool) {
	text := string(node.Data)
	switch node.Kind {
	case unstable.String, unstable.Bool:
		return strings.TrimSpace(text), true
	case unstable.Integer, unstable.Float:
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return strconv.FormatUint(n, 10), true
		}
		if x, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64); err == nil {
			return strconv.FormatFloat(x, 'f', -1, 64), true
		}
		return text, true
	}
	return "", false
}
