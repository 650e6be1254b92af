package results

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/jszwec/csvutil"
)

// EncodeTable writes rows, structs with csv tags, in the format of the results
// tables. It serves tables that are derived from them too.
func EncodeTable[Row any](w io.Writer, rows []Row) error {
	return encodeTable(w, columnsOf[Row](), rows, func(row *Row) []cellWriter { return cellsOf(reflect.ValueOf(row).Elem()) })
}

// A cellWriter appends the current value of one field to a line. Each is bound
// to its field once a block: a log has millions of rows, and csvutil's encoder,
// which reflects and allocates for every cell, took as long as parsing them.
type cellWriter func(line []byte) []byte

// blockRows is how many rows one goroutine encodes at a time.
const blockRows = 8192

// encodeTable encodes a block on each core while it writes earlier ones. bind returns the writers of a row's cells.
func encodeTable[Row any](w io.Writer, header []string, rows []Row, bind func(*Row) []cellWriter) error {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = formatText(name)
	}
	_, err := io.WriteString(w, strings.Join(names, ",")+"\n")
	var pending []chan []byte
	write := func() []byte {
		text := <-pending[0]
		if pending = pending[1:]; err == nil {
			_, err = w.Write(text)
		}
		return text[:0]
	}
	for block := range slices.Chunk(rows, blockRows) {
		var spare []byte
		if len(pending) > runtime.GOMAXPROCS(0) {
			spare = write()
		}
		done := make(chan []byte, 1)
		pending = append(pending, done)
		go func() { done <- appendRows(spare, block, bind) }()
	}
	for len(pending) > 0 {
		write()
	}
	return err
}

func appendRows[Row any](text []byte, rows []Row, bind func(*Row) []cellWriter) []byte {
	row := new(Row)
	cells := bind(row)
	for _, *row = range rows {
		for _, cell := range cells {
			text = append(cell(text), ',')
		}
		text[len(text)-1] = '\n' // Over the last comma.
	}
	return text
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
	header, names := columnsOf[Run](), slices.Sorted(maps.Keys(varied))
	for _, name := range names {
		if slices.Contains(header, name) {
			return fmt.Errorf("the varied setting %q has the name of a fixed column", name)
		}
	}
	return encodeTable(w, append(header, names...), runs, func(run *Run) []cellWriter {
		cells := cellsOf(reflect.ValueOf(run).Elem())
		for _, name := range names {
			cells = append(cells, textCell(func() string { return capitaliseTruth(run.Varied[name]) }))
		}
		return cells
	})
}

func columnsOf[Row any]() []string {
	columns, err := csvutil.Header(new(Row), "csv")
	if err != nil {
		panic(err) // Row is not a struct.
	}
	return columns
}
