// Package gz reads input that may be gzipped, whatever its file is called.
package gz

import (
	"bufio"
	"compress/gzip"
	"io"
)

// NewReader returns the content of r, decompressed if it starts as gzip does.
func NewReader(r io.Reader) (io.Reader, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	if magic, _ := in.Peek(2); string(magic) != "\x1f\x8b" {
		return in, nil // A failed Peek fails again in the caller's first Read.
	}
	return gzip.NewReader(in)
}
