package results

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// appendScalar never uses an exponent, and gives every time and fraction a
// decimal point, so that a column's type does not depend on its values. Truth
// values are in capitals, as R reads no others.
func appendScalar[T Scalar](line []byte, value T) []byte {
	switch v := any(value).(type) {
	case time.Duration:
		if v < 0 {
			line, v = append(line, '-'), -v
		}
		line = strconv.AppendInt(line, int64(v/time.Millisecond), 10)
		point := len(line)
		line = strconv.AppendInt(line, int64(time.Millisecond+v%time.Millisecond), 10)
		line[point] = '.' // Over the 1 that kept the leading zeros.
	case bool:
		if v {
			return append(line, "TRUE"...)
		}
		line = append(line, "FALSE"...)
	case int:
		line = strconv.AppendInt(line, int64(v), 10)
	case int64:
		line = strconv.AppendInt(line, v, 10)
	case uint64:
		line = strconv.AppendUint(line, v, 10)
	case float64:
		if line = strconv.AppendFloat(line, v, 'f', -1, 64); v == math.Trunc(v) {
			line = append(line, ".0"...)
		}
	case Checksum:
		line = fmt.Appendf(line, "0x%016x", uint64(v))
	}
	return line
}

// formatText keeps a formula out of text's cell, and quotes it as RFC 4180 asks.
func formatText(text string) string {
	if text = guard(text); strings.ContainsAny(text, ",\"\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func parseScalar[T Scalar](cell []byte, into *T) error {
	var err error
	want := "a whole number, with all its digits and no separators"
	switch v := any(into).(type) {
	case *int:
		*v, err = strconv.Atoi(string(whole(cell)))
	case *int64:
		*v, err = strconv.ParseInt(string(whole(cell)), 10, 64)
	case *uint64:
		*v, err = strconv.ParseUint(string(whole(cell)), 10, 64)
	case *bool:
		want = "TRUE or FALSE"
		*v, err = strconv.ParseBool(string(cell))
	case *float64:
		want = "a plain number"
		*v, err = parseFinite(cell)
	case *time.Duration:
		want = "a plain number of milliseconds"
		*v, err = parseMillis(cell)
	case *Checksum:
		want = "0x and 16 hex digits"
		*v, err = parseChecksum(cell)
	}
	if err != nil {
		return fmt.Errorf("%q is not %s", cell, want)
	}
	return nil
}

// capitaliseTruth writes a varied setting as appendScalar would, if it is a truth value.
func capitaliseTruth(value string) string {
	if value == "true" || value == "false" {
		return strings.ToUpper(value)
	}
	return value
}

// whole drops the ".0" that pandas gives to integers in a column with gaps.
func whole(cell []byte) []byte { return bytes.TrimSuffix(cell, []byte(".0")) }

func parseFinite(cell []byte) (float64, error) {
	v, err := strconv.ParseFloat(string(cell), 64)
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, strconv.ErrRange
	}
	return v, err
}

// maxMillis, about 30 years, keeps sums of two times far from overflow.
const maxMillis = 1e12

func parseMillis(cell []byte) (time.Duration, error) {
	ms, err := parseFinite(cell)
	if err != nil || math.Abs(ms) > maxMillis {
		return 0, strconv.ErrRange
	}
	if math.Abs(ms) > 1e9 && !bytes.ContainsAny(cell, "eE") { // A float64 would drop nanoseconds.
		return time.ParseDuration(string(cell) + "ms")
	}
	return time.Duration(math.Round(ms * 1e6)), nil
}

func parseChecksum(cell []byte) (Checksum, error) {
	digits, ok := strings.CutPrefix(strings.ToLower(string(cell)), "0x")
	if !ok {
		return 0, errors.New("no 0x")
	}
	v, err := strconv.ParseUint(digits, 16, 64)
	return Checksum(v), err
}

// looksLikeFormula reports whether a spreadsheet would evaluate text. It looks
// past apostrophes so that unguard undoes guard for every string.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "' ")
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return false
	}
	_, err := parseFinite([]byte(text))
	return err != nil
}

// guard puts an apostrophe before text that a spreadsheet would evaluate.
func guard(text string) string {
	if looksLikeFormula(text) {
		return "'" + text
	}
	return text
}

func unguard(cell string) string {
	if text, ok := strings.CutPrefix(cell, "'"); ok && looksLikeFormula(text) {
		return text
	}
	return cell
}
