package region

import (
	"errors"
	"sync/atomic"
	"unsafe"
)

// Memory reads and writes an arena, with no checks and no barriers. It is one
// pointer, so hot loops copy it into a register.
type Memory struct{ base unsafe.Pointer }

func (m Memory) at(r Ref) unsafe.Pointer { return unsafe.Add(m.base, uintptr(r)*8) }

// Header returns the header of r.
func (m Memory) Header(r Ref) Header { return *(*Header)(unsafe.Add(m.base, uintptr(r)*8)) }

// SetHeader writes the header of r.
func (m Memory) SetHeader(r Ref, h Header) { *(*Header)(unsafe.Add(m.base, uintptr(r)*8)) = h }

// SwapHeader replaces the header of r if it is still old.
func (m Memory) SwapHeader(r Ref, old, h Header) bool {
	return atomic.CompareAndSwapUint64((*uint64)(m.at(r)), uint64(old), uint64(h))
}

// Shape returns the shape of r.
func (m Memory) Shape(r Ref) Shape { return m.Header(r).Shape() }

// SetShape changes the shape of r to another of the same size, after all earlier writes.
func (m Memory) SetShape(r Ref, s Shape) { m.SetSlot(r.Addr(), Slot(s)) }

// Length returns the length of the array r.
func (m Memory) Length(r Ref) int { return int(*(*uint32)(unsafe.Add(m.base, uintptr(r)*8+8))) }

// Format writes a new header at r, and the length if it is an array's.
func (m Memory) Format(r Ref, s Shape, length int) {
	if s.IsArray() {
		*(*uint32)(unsafe.Add(m.at(r), 8)) = uint32(length)
	}
	m.SetHeader(r, Header(s))
}

// Size returns the size of the object, filler or free chunk at r.
func (m Memory) Size(r Ref) Words { return m.SizeOf(r, Shape(m.Header(r))) }

// SizeOf is Size for a caller that has read the shape.
func (m Memory) SizeOf(r Ref, s Shape) Words {
	if s.IsArray() {
		return s.ArrayWords(m.Length(r))
	}
	return s.Words()
}

// Slots returns the places of the references of r, from first up to end.
func (m Memory) Slots(r Ref, s Shape) (first, end Addr) {
	first = Addr(r)*2 + 2
	if s&arrayBit == 0 {
		return first, first + Addr(uint8(s>>refsShift))
	}
	return first + 1, first + 1 + Addr(m.Length(r))*Addr(s>>refsShift&1)
}

// Slot reads a slot.
func (m Memory) Slot(a Addr) Slot { return *(*Slot)(unsafe.Add(m.base, a*4)) }

// SwapSlot replaces a slot if it still holds old.
func (m Memory) SwapSlot(a Addr, old, s Slot) bool {
	return atomic.CompareAndSwapUint32((*uint32)(unsafe.Add(m.base, a*4)), uint32(old), uint32(s))
}

// Long returns the 8 bytes at an offset in bytes from r.
func (m Memory) Long(r Ref, offset int) *int64 {
	return (*int64)(unsafe.Add(m.base, int(r)*8+offset))
}

// Int returns the 4 bytes at an offset in bytes from r.
func (m Memory) Int(r Ref, offset int) *int32 { return (*int32)(unsafe.Add(m.base, int(r)*8+offset)) }

// Data returns n bytes at an offset in bytes from r.
func (m Memory) Data(r Ref, offset, n int) []byte {
	return (*[1 << 35]byte)(unsafe.Add(m.base, int(r)*8+offset))[:n:n]
}

// Longs returns n longs at an offset in bytes from r.
func (m Memory) Longs(r Ref, offset, n int) []int64 { return unsafe.Slice(m.Long(r, offset), n) }

// Raw returns the words of s.
func (m Memory) Raw(s Span) []uint64 { return unsafe.Slice((*uint64)(m.at(s.Start)), s.Words()) }

// Zero clears s.
func (m Memory) Zero(s Span) { clear(m.Raw(s)) }

// Copy moves n words. The two places may overlap.
func (m Memory) Copy(to, from Ref, n Words) { copy(m.Raw(to.Extent(n)), m.Raw(from.Extent(n))) }

// SmallWords is the width of CopySmall.
const SmallWords Words = 4

// CopySmall moves SmallWords words with no call or branch. A smaller object can
// use it if what follows the copy may be overwritten.
func (m Memory) CopySmall(to, from Ref) {
	dst, src := (*[2][2]uint64)(m.at(to)), (*[2][2]uint64)(m.at(from))
	dst[0] = src[0]
	dst[1] = src[1]
}

// Fill makes s one filler, so that a walk steps over it.
func (m Memory) Fill(s Span) { m.fill(s, FillerClass) }

func (m Memory) fill(s Span, class ClassID) {
	switch n := s.Words(); n {
	case 0:
	case 1:
		m.Format(s.Start, InstanceShape(class, 1, 0), 0)
	default:
		m.Format(s.Start, ArrayShape(class, 3), int(n-2))
	}
}

// ErrUnwalkable is the panic of a walk that meets a block with no header.
var ErrUnwalkable = errors.New(`invariant "the heap is walkable" broken: a block has no header`)

// After returns the block that follows r, whose shape is s. Rubbish can read as a
// block of no size, or one that wraps round, on which a walk would never end.
func (m Memory) After(r Ref, s Shape) Ref {
	next := r + Ref(m.SizeOf(r, s))
	if next <= r {
		panic(ErrUnwalkable)
	}
	return next
}

// Prefetch starts to bring the first words of each of refs into the cache.
func (m Memory) Prefetch(refs []Ref) { m.PrefetchAround(refs, 0, SmallWords-1) }
