package results

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const stallsHeader = "run_id,mutator,cause,start_ms,duration_ms\n"

func decodeAll[Row any](text string) (rows []Row, err error) {
	err = decodeTable(strings.NewReader(text), nil, func(row *Row) error {
		rows = append(rows, *row)
		return nil
	})
	return rows, err
}

func TestTablesSavedAgainReadTheSame(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(stallsHeader + "1,2,pacing,,1.5\n")
	must(t, err)
	want := []Stall{{RunID: 1, Mutator: 2, Cause: "pacing", Duration: 1500 * time.Microsecond}}
	for name, text := range map[string]string{
		"BOM and CRLF":    "\ufeffrun_id,mutator,cause,start_ms,duration_ms\r\n1,2,pacing,,1.5\r\n",
		"CR":              "run_id,mutator,cause,start_ms,duration_ms\r1,2,pacing,,1.5\r",
		"UTF-16":          utf16,
		"decimal commas":  "run_id;mutator;cause;start_ms;duration_ms\n1;2;pacing;;1,5\n",
		"title and gaps":  "My stalls,,,,\n,,,,\n" + stallsHeader + ",,,,\n1,2,pacing,,1.5,,\n\n",
		"moved and cased": "Duration_ms\tRUN_ID\tmutator\tcause\tstart_ms\n 1.5 \t1\t2\tpacing\t\n",
		"R":               `"","run_id","mutator","cause","start_ms","duration_ms"` + "\n" + `"1",1,2,"pacing",NA,1.5e0`,
		"pandas":          "," + stallsHeader + "0,1,2.0,pacing,,1.5\n",
	} {
		if got, err := decodeAll[Stall](text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: read %+v, %v", name, got, err)
		}
	}
}

func TestDamagedTablesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "no header row",
		"PK\x03\x04":                            "must be CSV text",
		"run_id,mutator\n":                      "no column cause",
		"run_id,Run_ID\n":                       "two columns",
		stallsHeader + "1,2,x,\n":               "line 2 has 4 cells",
		stallsHeader + "1,1.2E+11,x,,1\n":       "line 2, column mutator",
		stallsHeader + "1,2,x,,\"1,500\"\n":     "column duration_ms",
		stallsHeader + "1,2,x,,NaN\n":           "column duration_ms",
		stallsHeader + "1,2,x,,\n":              "column duration_ms",
		stallsHeader + "1,2,x,,1\n1,2,\"x,,1\n": "line 3",
		"run_id;mutator;cause;start_ms;duration_ms\n1;2;x;1,5;1.500\n": "thousands separators",
	} {
		if _, err := decodeAll[Stall](text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestTruthValuesAreWrittenForR(t *testing.T) {
	s := sample()
	s.Runs[0].Varied = map[string]string{"UseTLAB": "true"}
	dir := written(t, s)
	if text := contents(t, dir, RunsFile) + contents(t, dir, PhasesFile); strings.Count(text, "TRUE") != 2 || strings.Count(text, "FALSE") != 3 {
		t.Errorf("wrote\n%s", text)
	}
	if got, err := Read(dir); err != nil || !reflect.DeepEqual(got, s) {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestAnAddedColumnIsNoSetting(t *testing.T) {
	dir := written(t, sample())
	header, row, _ := strings.Cut(strings.TrimSpace(contents(t, dir, RunsFile)), "\n")
	must(t, os.WriteFile(filepath.Join(dir, RunsFile), []byte("note,"+header+",note,gc_ms\nrerun,"+row+",slow,1.5\n"), 0o666))
	if got, err := Read(dir); err != nil || !reflect.DeepEqual(got, sample()) {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestReadTablesTakesOnlyWhatIsAsked(t *testing.T) {
	dir := written(t, join(sample(), sample()))
	must(t, os.WriteFile(filepath.Join(dir, RootsFile), []byte("damaged"), 0o666))
	got, err := ReadTables(dir, []int{2}, PhasesFile)
	must(t, err)
	if len(got.Runs) != 2 || len(got.Pauses) != 0 || len(got.Phases) != 1 || got.Phases[0].RunID != 2 {
		t.Errorf("read %+v", got)
	}
}

// FuzzDecode checks that whatever is accepted survives being written and read again.
func FuzzDecode(f *testing.F) {
	dir := written(f, sample())
	for _, name := range []string{RunsFile, RegionsFile} {
		f.Add(contents(f, dir, name))
		f.Add(strings.NewReplacer(",", ";", ".", ",").Replace(contents(f, dir, name)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		survives[Run](t, text)
		survives[Region](t, text)
	})
}

func survives[Row any](t *testing.T, text string) {
	rows, err := decodeAll[Row](text)
	if err != nil {
		return
	}
	var encoded bytes.Buffer
	must(t, EncodeTable(&encoded, rows))
	again, err := decodeAll[Row](encoded.String())
	must(t, err)
	if !reflect.DeepEqual(again, rows) && !strings.Contains(text, "\r") { // CSV itself turns CRLF in a cell into LF.
		t.Errorf("%+v\ncame back as\n%+v", rows, again)
	}
}

func TestALongTableKeepsItsOrder(t *testing.T) {
	type row struct {
		N int `csv:"n"`
	}
	rows, want := make([]row, blockRows*(runtime.GOMAXPROCS(0)+3)+1), []byte("n\n")
	for i := range rows {
		rows[i].N, want = i, fmt.Appendln(want, i)
	}
	var got bytes.Buffer
	must(t, EncodeTable(&got, rows))
	if !bytes.Equal(got.Bytes(), want) {
		t.Error("the rows are not those given, in their order")
	}
}
