package region

import (
	"errors"
	"fmt"
	"os"
	"unsafe"
)

// The sizes that an arena can have.
const (
	MinHeap = 16 * KiB
	MaxHeap = 31 * GiB
)

const (
	hugePage = 2 * MiB
	// PageWords is a multiple of the page size of every supported system.
	PageWords = Words(Origin)
)

// Arena is the heap: one anonymous mapping outside Go's, and its side tables.
// All of it is touched when it is made, as first-touch faults would land in pauses.
type Arena struct {
	Memory
	Span
	mappings [][]byte
	metadata Bytes
	lazy     bool // Its memory is left untouched.
}

// CheckHeap returns an error unless an arena can have the size.
func CheckHeap(size Bytes) error {
	if size < MinHeap || size > MaxHeap {
		return fmt.Errorf("a heap of %v is out of range: use %v to %v", size, MinHeap, MaxHeap)
	}
	return nil
}

// NewArena maps a heap of the given size, rounded down to whole cards of 512 bytes.
func NewArena(size Bytes) (*Arena, error) { return newArena(size, false) }

// NewLazyArena is NewArena for trying out settings: it touches no memory, so it is quick at any size.
func NewLazyArena(size Bytes) (*Arena, error) { return newArena(size, true) }

func newArena(size Bytes, lazy bool) (*Arena, error) {
	if err := CheckHeap(size); err != nil {
		return nil, err
	}
	if size > 16*MiB && !lazy { // Any machine backs less, and asking takes longer than a tiny run.
		const tables = 8 // Side tables take up to an eighth as much again.
		if room := availableMemory(); size+size/tables > room {
			return nil, fmt.Errorf("this machine cannot back a heap of %v: with its side tables, at most %v fits",
				size, room/(tables+1)*tables/MiB*MiB)
		}
	}
	a := &Arena{Span: Origin.Extent((size &^ 511).Words()), lazy: lazy}
	guard := PageWords.Bytes()
	heap, err := a.mapTouched(guard, size+SmallWords.Bytes())
	if err != nil {
		return nil, fmt.Errorf("cannot map a heap of %v: %w", size, err)
	}
	a.base = unsafe.Add(heap, -guard)
	a.Protect(Span{Nil, Origin}, false)
	return a, nil
}

// mapTouched returns size zeroed bytes that have before untouched ones below them.
func (a *Arena) mapTouched(before, size Bytes) (unsafe.Pointer, error) {
	align := Bytes(os.Getpagesize())
	if size >= hugePage {
		align = hugePage
	}
	mapping, err := mapMemory(int(before + align + size))
	if err != nil {
		return nil, err
	}
	a.mappings = append(a.mappings, mapping)
	start := before + -(Bytes(uintptr(unsafe.Pointer(&mapping[0])))+before)&(align-1)
	used := mapping[start : start+size]
	if align == hugePage {
		preferHugePages(used)
	}
	for i := 0; i < len(used) && !a.lazy; i += os.Getpagesize() {
		used[i] = 0
	}
	return unsafe.Pointer(&used[0]), nil
}

// Protect makes s, which is whole pages, usable or not. Touching it when it is not faults.
func (a *Arena) Protect(s Span, usable bool) {
	if err := protect(a.Data(s.Start, 0, int(s.Bytes())), usable); err != nil {
		panic(err)
	}
}

// SpareSlot returns a slot just past the heap, which belongs to no object.
func (a *Arena) SpareSlot() Addr { return a.End.Addr() }

// Capacity returns the size of the heap.
func (a *Arena) Capacity() Bytes { return a.Bytes() }

// Locate returns the word of the arena, or of the guard below it, at a machine address.
func (a *Arena) Locate(address uintptr) (Ref, bool) {
	word := (address - uintptr(a.base)) / 8
	return Ref(word), word < uintptr(a.End)
}

// TableBytes returns the size of the side tables.
func (a *Arena) TableBytes() Bytes { return a.metadata }

// Close unmaps the heap and its tables.
func (a *Arena) Close() error {
	var err error
	for _, mapping := range a.mappings {
		err = errors.Join(err, unmapMemory(mapping))
	}
	a.mappings = nil
	return err
}

// NewTable returns a zeroed side table of n entries, which lasts as long as a.
// Like the heap, it is hidden from Go's collector and race detector.
func NewTable[T ~uint8 | ~uint32 | ~uint64](a *Arena, n int) []T {
	size := Bytes(n) * Bytes(unsafe.Sizeof(T(0)))
	table, err := a.mapTouched(0, size+8)
	if err != nil {
		panic(fmt.Errorf("cannot map a side table of %v: %w", size, err))
	}
	a.metadata += size
	return unsafe.Slice((*T)(table), n)
}

// Eight returns the 8 entries of a byte table from i on, the first in the lowest
// byte. Entries past the end of a table from NewTable are zero.
func Eight[T ~uint8](table []T, i int) uint64 { return *(*uint64)(unsafe.Pointer(&table[i])) }
