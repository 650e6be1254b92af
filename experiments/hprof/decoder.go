package hprof

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// FormatError says what is wrong with a dump, and where.
type FormatError struct {
	Offset int64 // in the uncompressed dump
	Reason string
}

func (e *FormatError) Error() string { return fmt.Sprintf("at offset %d: %s", e.Offset, e.Reason) }

// id names an object, a class or a string in a dump. 0 is null.
type id uint64

// bufferBytes bounds one take. It holds the 65,535 fields that a class may declare.
const bufferBytes = 1 << 20

// decoder reads big-endian values. It keeps its first error, and from then on
// reads zeros, so callers check once a record and in loops that the dump sizes.
type decoder struct {
	in      *bufio.Reader
	idBytes int
	offset  int64
	end     int64 // of the current record
	err     error
}

func (d *decoder) failAt(offset int64, format string, args ...any) {
	if d.err == nil {
		d.err = &FormatError{offset, fmt.Sprintf(format, args...)}
	}
}

func (d *decoder) failRead(offset int64, err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		d.failAt(offset, "the dump is cut off")
	} else {
		d.failAt(offset, "%v", err)
	}
}

// fits reports whether the current record has n more bytes, and fails if not.
func (d *decoder) fits(n int64) bool {
	if n > d.end-d.offset {
		d.failAt(d.offset, "%d bytes do not fit in a record that ends at offset %d", n, d.end)
	}
	return d.err == nil
}

// take returns the next n bytes, valid until the next read, or nil after an error.
func (d *decoder) take(n int) []byte {
	if !d.fits(int64(n)) {
		return nil
	}
	b, err := d.in.Peek(n)
	if err != nil {
		d.failRead(d.offset+int64(len(b)), err)
		return nil
	}
	_, _ = d.in.Discard(n) // Peek has buffered them.
	d.offset += int64(n)
	return b
}

func (d *decoder) skip(n int64) {
	for ; n > 0 && d.fits(n); n -= bufferBytes {
		d.take(int(min(n, bufferBytes)))
	}
}

// bigEndian decodes 1, 2, 4 or 8 bytes, and gives 0 for none.
func bigEndian(b []byte) uint64 {
	switch len(b) {
	case 8:
		return binary.BigEndian.Uint64(b)
	case 4:
		return uint64(binary.BigEndian.Uint32(b))
	case 2:
		return uint64(binary.BigEndian.Uint16(b))
	case 1:
		return uint64(b[0])
	}
	return 0
}

func (d *decoder) u1() byte  { return byte(bigEndian(d.take(1))) }
func (d *decoder) u2() int   { return int(bigEndian(d.take(2))) }
func (d *decoder) u4() int64 { return int64(bigEndian(d.take(4))) }
func (d *decoder) id() id    { return id(bigEndian(d.take(d.idBytes))) }

// betweenRecords is decoder.end where no length applies.
const betweenRecords = math.MaxInt64

// valueType is the type of a field or an array's elements.
type valueType struct {
	letter byte // its JVM descriptor
	bytes  int  // in the dump
}

func (t valueType) isRef() bool { return t.letter == 'L' }

func (d *decoder) valueType() valueType {
	const object, boolean, long = 2, 4, 11
	switch code := d.u1(); {
	case code == object:
		return valueType{'L', d.idBytes}
	case boolean <= code && code <= long:
		return valueType{"ZCFDBSIJ"[code-boolean], [...]int{1, 2, 4, 8, 1, 2, 4, 8}[code-boolean]}
	default:
		d.failAt(d.offset-1, "unknown value type %d", code)
		return valueType{}
	}
}
