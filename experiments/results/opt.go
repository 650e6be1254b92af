package results

import "time"

// Scalar lists what an optional cell may hold.
type Scalar interface {
	bool | int | int64 | uint64 | float64 | time.Duration | Checksum
}

// Opt is a value that may be unknown. The zero Opt is unknown, and is written
// as an empty cell.
type Opt[T Scalar] struct {
	value T
	known bool
}

// Known returns an Opt that holds value.
func Known[T Scalar](value T) Opt[T] { return Opt[T]{value, true} }

// KnownIf returns an Opt that holds value if known is true.
func KnownIf[T Scalar](value T, known bool) Opt[T] {
	if !known {
		return Opt[T]{}
	}
	return Known(value)
}

// Get returns the value, and whether it is known.
func (o Opt[T]) Get() (T, bool) { return o.value, o.known }

// IsKnown reports whether o holds a value.
func (o Opt[T]) IsKnown() bool { return o.known }

// Or returns the value, or fallback if it is unknown.
func (o Opt[T]) Or(fallback T) T {
	if !o.known {
		return fallback
	}
	return o.value
}

// String returns the text of o's cell.
func (o Opt[T]) String() string { return string(o.appendCell(nil)) }

func (o *Opt[T]) appendCell(line []byte) []byte {
	if !o.known {
		return line
	}
	return appendScalar(line, o.value)
}

// UnmarshalCSV implements csvutil.Unmarshaler.
func (o *Opt[T]) UnmarshalCSV(cell []byte) error {
	*o = Opt[T]{}
	if len(cell) == 0 {
		return nil
	}
	o.known = true
	return parseScalar(cell, &o.value)
}
