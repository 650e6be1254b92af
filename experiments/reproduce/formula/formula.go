// Package formula computes a number from the runs of a plan, such as
//
//	pause_ms(100)["collector=cms"] / pause_ms(100)["collector=serial"]
//
// The syntax is that of a Go expression, and docs/reproduce.md has the words.
// Compiling ties each measure to one cell of the plan, so a mistake shows before anything runs.
package formula

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/gcrig/gcrig/mutator/option"
)

// Reading is one measure of one cell.
type Reading struct {
	Cell *Cell
	Name string // As it was written, with its arguments.

	measure measure
}

// Formula is arithmetic on readings.
type Formula struct {
	Readings []Reading
	value    node
}

// Value computes f, given the value of each reading.
func (f Formula) Value(read func(Reading) float64) float64 { return f.value(read) }

type node func(read func(Reading) float64) float64

// Compiler compiles the formulas of one plan.
type Compiler struct {
	Cells []*Cell
	Terms map[string]string // Formulas that others use by name.
}

// maxSteps bounds a formula once its terms and ranges are written out.
const maxSteps = 5000

type compilation struct {
	*Compiler
	readings []Reading
	steps    int
}

// Compile compiles text, starting from a selection that may be empty.
func (c *Compiler) Compile(text string, s Selection) (Formula, error) {
	one := compilation{Compiler: c}
	value, err := one.text(text, s)
	if err == nil && len(one.readings) == 0 {
		err = errors.New("the formula measures nothing")
	}
	return Formula{one.readings, value}, err
}

func (c *compilation) text(text string, s Selection) (node, error) {
	text = strings.Join(strings.Fields(text), " ") // Go would end the expression with its line.
	tree, err := parser.ParseExpr(text)
	if err != nil {
		return nil, fmt.Errorf("cannot read the formula %.80q: %w", text, err)
	}
	return c.compile(tree, s)
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

var operators = map[token.Token]func(a, b float64) float64{
	token.ADD: func(a, b float64) float64 { return a + b },
	token.SUB: func(a, b float64) float64 { return a - b },
	token.MUL: func(a, b float64) float64 { return a * b },
	token.QUO: func(a, b float64) float64 { return a / b },
	token.LSS: func(a, b float64) float64 { return truth(a < b) },
	token.GTR: func(a, b float64) float64 { return truth(a > b) },
}

func (c *compilation) compile(tree ast.Expr, s Selection) (node, error) {
	if c.steps++; c.steps > maxSteps {
		return nil, fmt.Errorf("the formula has more than the limit of %d steps, or a term uses itself", maxSteps)
	}
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return c.compile(e.X, s)
	case *ast.BasicLit:
		if number, err := strconv.ParseFloat(e.Value, 64); err == nil {
			return func(func(Reading) float64) float64 { return number }, nil
		}
	case *ast.BinaryExpr:
		if apply := operators[e.Op]; apply != nil {
			return c.combine([]ast.Expr{e.X, e.Y}, []Selection{s}, func(v []float64) float64 { return apply(v[0], v[1]) })
		}
	case *ast.IndexExpr:
		if words, ok := quoted(e.Index); ok {
			s, err := c.Select(s, words)
			if err != nil {
				return nil, err
			}
			return c.compile(e.X, s)
		}
	case *ast.Ident:
		if text, defined := c.Terms[e.Name]; defined {
			return c.text(text, s)
		}
		return c.reading(e.Name, nil, s)
	case *ast.CallExpr:
		name := types.ExprString(e.Fun)
		if summaries[name] != nil {
			return c.summary(name, e.Args, s)
		}
		return c.reading(name, e.Args, s)
	}
	return nil, fmt.Errorf(`cannot compute %.80s: use numbers, measures, + - * / < > and ["setting=value"]`, types.ExprString(tree))
}

func quoted(tree ast.Expr) (string, bool) {
	literal, ok := tree.(*ast.BasicLit)
	if !ok {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

// combine applies f to the value of each tree under each selection.
func (c *compilation) combine(trees []ast.Expr, selections []Selection, f func([]float64) float64) (node, error) {
	var parts []node
	for _, tree := range trees {
		for _, s := range selections {
			part, err := c.compile(tree, s)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
	}
	return func(read func(Reading) float64) float64 {
		values := make([]float64, len(parts))
		for i, part := range parts {
			values[i] = part(read)
		}
		return f(values)
	}, nil
}

const slope = "slope"

var summaries = map[string]func([]float64) float64{
	"min":     slices.Min[[]float64],
	"max":     slices.Max[[]float64],
	"mean":    func(v []float64) float64 { return stat.Mean(v, nil) },
	"geomean": func(v []float64) float64 { return stat.GeometricMean(v, nil) },
	slope: func(v []float64) float64 { // All the xs, and then all the ys.
		for i := range v {
			v[i] = math.Log(v[i])
		}
		_, gradient := stat.LinearRegression(v[:len(v)/2], v[len(v)/2:], nil, false)
		return gradient
	},
}

// summary ranges over the setting that its first argument names, if that is text.
func (c *compilation) summary(name string, args []ast.Expr, s Selection) (node, error) {
	selections := []Selection{s}
	if len(args) > 0 {
		if setting, ranges := quoted(args[0]); ranges {
			values, err := c.Values(s, setting)
			if err != nil {
				return nil, err
			}
			args, selections = args[1:], nil
			for _, value := range values {
				selections = append(selections, s.With(setting, value))
			}
		}
	}
	switch {
	case name == slope && (len(args) != 2 || len(selections) < 2):
		return nil, errors.New(`slope takes a setting with two or more values, x and y, like slope("size", size, wall_ms)`)
	case len(args) == 0:
		return nil, fmt.Errorf(`%s takes formulas, like %[1]s(a, b), or a setting and a formula, like %[1]s("heap", a)`, name)
	}
	return c.combine(args, selections, summaries[name])
}

func (c *compilation) reading(name string, args []ast.Expr, s Selection) (node, error) {
	build := measures[name]
	if build == nil {
		names := slices.Concat(slices.Sorted(maps.Keys(measures)), slices.Sorted(maps.Keys(summaries)), slices.Sorted(maps.Keys(c.Terms)))
		return nil, fmt.Errorf("no measure %.80q: the nearest is %s", name, option.Nearest(name, names))
	}
	words := make([]string, len(args))
	for i, arg := range args {
		var isText bool
		if words[i], isText = quoted(arg); !isText {
			words[i] = types.ExprString(arg)
		}
	}
	r, err := Reading{Name: name}, error(nil)
	if len(words) > 0 {
		r.Name += "(" + strings.Join(words, ", ") + ")"
	}
	if r.measure, err = build(words); err == nil {
		r.Cell, err = c.only(s)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Name, err)
	}
	c.readings = append(c.readings, r)
	return func(read func(Reading) float64) float64 { return read(r) }, nil
}
