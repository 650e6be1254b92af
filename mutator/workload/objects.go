package workload

import (
	"fmt"

	"github.com/gcrig/gcrig/mutator"
)

// CheckSize returns an error unless p.Size is from least to most.
func (p Params) CheckSize(least, most int) error {
	if p.Size < least || p.Size > most {
		return fmt.Errorf("size %d is out of range for this workload: use %d to %d", p.Size, least, most)
	}
	return nil
}

// The limits of Size. Past them the Java programs' int arithmetic overflows.
const (
	maxDepth = 29
	maxCount = 1<<29 - 1
)

// The reference fields of every kind of tree node.
const (
	left mutator.Field = iota
	right
)

// cells is the class of list cells with a number.
type cells struct {
	*mutator.Class
	value mutator.LongField
}

const next mutator.Field = 0

func defineCells(w *mutator.World) cells {
	class := w.Define("Cell", mutator.Layout{Refs: 1, Longs: 1})
	return cells{class, class.Long(0)}
}

// newBlob allocates bytes whose first and last hold the low byte of tag.
func newBlob(m *mutator.Mutator, length int, tag int64) mutator.Ref {
	blob := m.NewBytes(length)
	bytes := m.Bytes(blob)
	bytes[0], bytes[length-1] = byte(tag), byte(tag)
	return blob
}

func digest(m *mutator.Mutator, blob mutator.Ref) int64 {
	bytes := m.Bytes(blob)
	return int64(len(bytes) + int(bytes[0]) + int(bytes[len(bytes)-1]))
}
