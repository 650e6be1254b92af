package results

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jszwec/csvutil"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// decodeTable reads a table as it was written or as a spreadsheet saved it
// again. It passes each row to add, and ignores further columns.
// Unless wanted is nil, it passes over the rows of other runs.
func decodeTable[Row any](r io.Reader, wanted map[int]bool, add func(row *Row) error) error {
	records, err := openSheet(r, columnsOf[Row]())
	if err != nil {
		return err
	}
	records.wanted = wanted
	dec, err := csvutil.NewDecoder(records, records.header...)
	if err != nil {
		return err
	}
	dec.DisallowMissingColumns = true
	dec.WithUnmarshalers(csvutil.NewUnmarshalers(
		csvutil.UnmarshalFunc(parseScalar[time.Duration]),
		csvutil.UnmarshalFunc(parseScalar[float64]),
		csvutil.UnmarshalFunc(parseScalar[int]),
		csvutil.UnmarshalFunc(parseScalar[int64]),
		csvutil.UnmarshalFunc(parseScalar[bool]),
	))
	row := new(Row)
	for {
		*row = *new(Row)
		err := dec.Decode(row)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if cell, ok := errors.AsType[*csvutil.DecodeError](err); ok {
			return fmt.Errorf("line %d, column %s: %w", records.line, cell.Field, cell.Err)
		}
		if err != nil {
			return err
		}
		if err := add(row); err != nil {
			return fmt.Errorf("line %d: %w", records.line, err)
		}
	}
}

// sheet yields the records below a table's header, cleaned of what
// spreadsheets add: padding, empty rows and decimal commas.
type sheet struct {
	csv    *csv.Reader
	header []string // Blank for a further column.
	above  int      // Lines above the header.
	line   int      // Of the last record.

	runID  int // The column of run_id.
	wanted map[int]bool

	decimal     []bool // For each column, whether it holds fractions.
	decimalMark string // The first one seen.
}

// headerPattern finds the run_id column, and the separator beside it.
var headerPattern = regexp.MustCompile(`(?i)(?:^|([,;\t|]))[ "]*run_id[ "]*(?:([,;\t|])|\r?\n|$)`)

// maxTitleLines is how far down a file its header may be.
const maxTitleLines = 20

func openSheet(r io.Reader, columns []string) (*sheet, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 1<<16)
	if start, _ := text.Peek(text.Size()); !bytes.Contains(start, []byte("\n")) { // Excel's "CSV (Macintosh)".
		text = bufio.NewReader(transform.NewReader(text, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		})))
	}
	for above := range maxTitleLines {
		line, err := text.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		match := headerPattern.FindStringSubmatch(line)
		if match == nil || match[1]+match[2] == "" {
			continue
		}
		s := &sheet{csv: csv.NewReader(io.MultiReader(strings.NewReader(line), text)), above: above}
		s.csv.Comma = rune((match[1] + match[2])[0])
		s.csv.FieldsPerRecord, s.csv.ReuseRecord = -1, true
		return s, s.readHeader(columns)
	}
	return nil, errors.New("no header row with a run_id column; the table must be CSV text")
}

func (s *sheet) readHeader(columns []string) error {
	names, err := s.csv.Read()
	if err != nil {
		return err
	}
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(columns, name) {
			name = ""
		} else if slices.Contains(s.header, name) {
			return fmt.Errorf("the header has two columns named %q", name)
		}
		s.header = append(s.header, name)
		s.decimal = append(s.decimal, strings.HasSuffix(name, "_ms") || name == "percentile" || name == "heap_factor")
	}
	for _, name := range columns {
		if !slices.Contains(s.header, name) {
			return fmt.Errorf("the header has no column %s", name)
		}
	}
	s.runID = slices.Index(s.header, "run_id")
	return nil
}

// Read implements csvutil.Reader.
func (s *sheet) Read() ([]string, error) {
	for {
		record, err := s.csv.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", s.above+bad.Line, bad.Err)
		}
		if err != nil {
			return nil, err
		}
		line, _ := s.csv.FieldPos(0)
		s.line = s.above + line
		filled := 0
		for i, cell := range record {
			if record[i] = unguard(strings.TrimSpace(cell)); record[i] == "NA" { // How R saves an empty cell.
				record[i] = ""
			}
			if record[i] != "" {
				filled = i + 1
			}
		}
		if filled == 0 {
			continue
		}
		if filled > len(s.header) || len(record) < len(s.header) {
			return nil, fmt.Errorf("line %d has %d cells, but the header has %d", s.line, len(record), len(s.header))
		}
		if id := 0; s.wanted != nil && parseScalar([]byte(record[s.runID]), &id) == nil && !s.wanted[id] {
			continue
		}
		record = record[:len(s.header)]
		return record, s.useDecimalPoints(record)
	}
}

// useDecimalPoints rewrites decimal commas, where they cannot be mistaken for
// thousands separators: commas do not separate the cells, and no time has a point.
func (s *sheet) useDecimalPoints(record []string) error {
	if s.csv.Comma == ',' {
		return nil
	}
	for i, cell := range record {
		at := strings.LastIndexAny(cell, ".,")
		if !s.decimal[i] || at < 0 {
			continue
		}
		if s.decimalMark == "" {
			s.decimalMark = cell[at : at+1]
		}
		if cell[at:at+1] != s.decimalMark || strings.IndexAny(cell, ".,") != at {
			return fmt.Errorf("line %d, column %s: %q mixes points and commas with the table's other numbers; save it without thousands separators",
				s.line, s.header[i], cell)
		}
		record[i] = strings.Replace(cell, ",", ".", 1)
	}
	return nil
}
