package results

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jszwec/csvutil"
)

// EncodeTable writes rows, structs with csv tags, in the format of the results
// tables. It serves tables that are derived from them too.
func EncodeTable[Row any](w io.Writer, rows []Row) error {
	return encodeTable(w, rows, nil, nil)
}

// encodeTable follows each row's own cells with those that extra gives for the
// further columns.
func encodeTable[Row any](w io.Writer, rows []Row, further []string, extra func(*Row) map[string]string) error {
	out := &guardedWriter{Writer: csv.NewWriter(w), tail: slices.Clone(further)}
	enc := csvutil.NewEncoder(out)
	enc.WithMarshalers(csvutil.NewMarshalers(
		csvutil.MarshalFunc(func(d time.Duration) ([]byte, error) { return formatScalar(d), nil }),
		csvutil.MarshalFunc(func(b bool) ([]byte, error) { return formatScalar(b), nil }),
		csvutil.MarshalFunc(func(f float64) ([]byte, error) { return formatScalar(f), nil }),
	))
	if err := enc.EncodeHeader(new(Row)); err != nil {
		return err
	}
	for i := range rows {
		for j, name := range further {
			out.tail[j] = recase(extra(&rows[i])[name], strings.ToUpper)
		}
		if err := enc.Encode(&rows[i]); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// guardedWriter appends tail to each record, and keeps formulas out of it.
type guardedWriter struct {
	*csv.Writer
	tail, record []string
}

func (w *guardedWriter) Write(record []string) error {
	w.record = append(append(w.record[:0], record...), w.tail...)
	for i, cell := range w.record {
		w.record[i] = guard(cell)
	}
	return w.Writer.Write(w.record)
}

func encodeRuns(w io.Writer, runs []Run) error {
	runs = slices.Clone(runs)
	varied := map[string]string{}
	for i := range runs {
		runs[i].Error = strings.Join(strings.Fields(runs[i].Error), " ")
		maps.Copy(varied, runs[i].Varied)
	}
	for _, name := range columnsOf[Run]() {
		if _, clash := varied[name]; clash {
			return fmt.Errorf("the varied setting %q has the name of a fixed column", name)
		}
	}
	return encodeTable(w, runs, slices.Sorted(maps.Keys(varied)), func(r *Run) map[string]string { return r.Varied })
}

func columnsOf[Row any]() []string {
	columns, err := csvutil.Header(new(Row), "csv")
	if err != nil {
		panic(err) // Row is not a struct.
	}
	return columns
}
