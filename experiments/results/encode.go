package results

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jszwec/csvutil"
)

// EncodeTable writes rows, structs with csv tags, in the format of the results
// tables. It serves tables that are derived from them too.
func EncodeTable[Row any](w io.Writer, rows []Row) error {
	row := new(Row)
	return encodeTable(w, columnsOf[Row](), rows, row, cellsOf(reflect.ValueOf(row).Elem()))
}

// A cellWriter appends the current value of one field to a line. Each is bound
// to its field once a table: a log has millions of rows, and csvutil's encoder,
// which reflects and allocates for every cell, took as long as parsing them.
type cellWriter func(line []byte) []byte

// encodeTable copies each of rows in turn to row, which cells are bound to.
func encodeTable[Row any](w io.Writer, header []string, rows []Row, row *Row, cells []cellWriter) error {
	var line []byte
	endLine := func() error {
		line[len(line)-1] = '\n' // Over the last comma.
		_, err := w.Write(line)
		line = line[:0]
		return err
	}
	for _, name := range header {
		line = append(append(line, formatText(name)...), ',')
	}
	err := endLine()
	for i := 0; i < len(rows) && err == nil; i++ {
		*row = rows[i]
		for _, cell := range cells {
			line = append(cell(line), ',')
		}
		err = endLine()
	}
	return err
}

// cellsOf returns a writer for each column of an addressable struct.
func cellsOf(row reflect.Value) []cellWriter {
	var cells []cellWriter
	for field, value := range row.Fields() {
		switch tag := field.Tag.Get("csv"); {
		case tag == "-":
		case field.Anonymous || strings.HasSuffix(tag, ",inline"):
			cells = append(cells, cellsOf(value)...)
		case value.Kind() == reflect.String:
			cells = append(cells, textCell(value.String))
		default:
			cells = append(cells, scalarCell(value))
		}
	}
	return cells
}

func scalarCell(field reflect.Value) cellWriter {
	switch p := field.Addr().Interface().(type) {
	case interface{ appendCell(line []byte) []byte }:
		return p.appendCell
	case *bool:
		return boundTo(p)
	case *int:
		return boundTo(p)
	case *int64:
		return boundTo(p)
	case *float64:
		return boundTo(p)
	case *time.Duration:
		return boundTo(p)
	}
	panic(fmt.Sprintf("a table cannot hold a %v", field.Type()))
}

func boundTo[T Scalar](field *T) cellWriter {
	return func(line []byte) []byte { return appendScalar(line, *field) }
}

// textCell formats a text only when it differs from the one above.
func textCell(current func() string) cellWriter {
	var text, cell string
	return func(line []byte) []byte {
		if next := current(); next != text {
			text, cell = next, formatText(next)
		}
		return append(line, cell...)
	}
}

func encodeRuns(w io.Writer, runs []Run) error {
	runs = slices.Clone(runs)
	varied := map[string]string{}
	for i := range runs {
		runs[i].Error = strings.Join(strings.Fields(runs[i].Error), " ")
		maps.Copy(varied, runs[i].Varied)
	}
	run := new(Run)
	header, cells := columnsOf[Run](), cellsOf(reflect.ValueOf(run).Elem())
	for _, name := range slices.Sorted(maps.Keys(varied)) {
		if slices.Contains(header, name) {
			return fmt.Errorf("the varied setting %q has the name of a fixed column", name)
		}
		header = append(header, name)
		cells = append(cells, textCell(func() string { return capitaliseTruth(run.Varied[name]) }))
	}
	return encodeTable(w, header, runs, run, cells)
}

func columnsOf[Row any]() []string {
	columns, err := csvutil.Header(new(Row), "csv")
	if err != nil {
		panic(err) // Row is not a struct.
	}
	return columns
}
