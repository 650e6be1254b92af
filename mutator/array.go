package mutator

import (
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Offsets in bytes of an array's first element.
const (
	firstElement = 12
	firstLong    = 16
)

// chunkWords is how much a long clearing or copy does between polls: 32 KiB
// stays in the first-level cache, and takes about a microsecond.
const chunkWords = 4096

const outOfRange = "an array index is out of range"

// NewRefs allocates an array of n nil references.
func (m *Mutator) NewRefs(n int) Ref { return m.newArray(region.RefArrayShape(refsClass), n) }

// NewBytes allocates an array of n zero bytes.
func (m *Mutator) NewBytes(n int) Ref { return m.newArray(region.ArrayShape(bytesClass, 0), n) }

// NewLongs allocates an array of n zero longs.
func (m *Mutator) NewLongs(n int) Ref { return m.newArray(region.ArrayShape(longsClass, 3), n) }

func (m *Mutator) newArray(shape region.Shape, n int) Ref {
	if uint(n) > region.MaxLength {
		panic("an array length is negative, or above 2147483647")
	}
	return m.allocate(Request{shape, n, shape.ArrayWords(n)})
}

// Len returns the length of an array.
func (m *Mutator) Len(array Ref) int { return m.mem.Length(array) }

func (m *Mutator) element(array Ref, i int) region.Addr {
	if uint(i) >= uint(m.mem.Length(array)) {
		panic(outOfRange)
	}
	return array.Element(i)
}

// LoadAt reads an element of a reference array.
func (m *Mutator) LoadAt(array Ref, i int) Ref { return m.loadAt(array, i, (*Mutator).load) }

func (m *Mutator) loadAt(array Ref, i int, load func(*Mutator, region.Addr, slowLoad) Ref) Ref {
	return load(m, m.element(array, i), loadSlow)
}

// StoreAt writes an element of a reference array.
func (m *Mutator) StoreAt(array Ref, i int, value Ref) { m.storeAt(array, i, value, (*Mutator).store) }

func (m *Mutator) storeAt(array Ref, i int, value Ref, store func(*Mutator, Ref, region.Addr, Ref, slowStore)) {
	store(m, array, m.element(array, i), value, storeSlow)
}

// CompareAndSwapAt is CompareAndSwap for an element of a reference array.
func (m *Mutator) CompareAndSwapAt(array Ref, i int, old, value Ref) bool {
	return m.barrier.CompareAndSwap(array, m.element(array, i), old, value)
}

// Bytes returns the elements of a byte array. The slice goes stale as a Ref does.
func (m *Mutator) Bytes(array Ref) []byte { return m.mem.Data(array, firstElement, m.Len(array)) }

// Longs returns the elements of a long array. The slice goes stale as a Ref does.
func (m *Mutator) Longs(array Ref) []int64 { return m.mem.Longs(array, firstLong, m.Len(array)) }

// Copy copies n elements between arrays of one class, which may be the same
// array. References go through the barriers. It polls between chunks.
func (m *Mutator) Copy(to Root, toIndex int, from Root, fromIndex, n int) {
	shape := m.mem.Shape(from.Get())
	if !shape.IsArray() || shape != m.mem.Shape(to.Get()) {
		panic("Copy needs two arrays of one class")
	}
	if min(toIndex, fromIndex, n) < 0 || n > m.Len(to.Get())-toIndex || n > m.Len(from.Get())-fromIndex {
		panic(outOfRange)
	}
	backwards := to.Get() == from.Get() && toIndex > fromIndex
	for done := 0; done < n; done += chunkWords {
		if done > 0 {
			m.Poll()
		}
		count, offset := min(chunkWords, n-done), done
		if backwards {
			offset = n - done - count
		}
		dst, src := to.Get(), from.Get()
		if shape.HasRefs() {
			m.copySlots(dst, dst.Element(toIndex+offset), src.Element(fromIndex+offset), count, backwards)
			continue
		}
		size := shape.ElementBytes()
		first := (firstElement + size - 1) &^ (size - 1)
		copy(m.mem.Data(dst, first+(toIndex+offset)*size, count*size), m.mem.Data(src, first+(fromIndex+offset)*size, count*size))
		m.world.Machine.Work(sched.CopyWord, count*size/8)
	}
}

func (m *Mutator) copySlots(holder Ref, to, from region.Addr, n int, backwards bool) {
	raw := m.world.Fault == RawCopy
	for i := range region.Addr(n) {
		if backwards {
			i = region.Addr(n) - 1 - i
		}
		if raw {
			m.mem.SetSlot(to+i, m.mem.Slot(from+i))
			continue
		}
		m.store(holder, to+i, m.load(from+i, loadSlow), storeSlow)
	}
}

// Clone returns a shallow copy of obj.
func (m *Mutator) Clone(obj Ref) Ref {
	shape, original := m.mem.Shape(obj), m.Push(obj)
	if shape.IsArray() {
		n := m.Len(obj)
		m.Copy(m.Push(m.newArray(shape, n)), 0, original, 0, n)
		clone := m.Pop()
		m.Pop()
		return clone
	}
	clone := m.allocate(Request{Shape: shape, Words: shape.Words()})
	obj = m.Pop()
	data := 8 + 4*int(shape.Refs())
	size := int(shape.Words().Bytes()) - data
	copy(m.mem.Data(clone, data, size), m.mem.Data(obj, data, size))
	m.copySlots(clone, clone.Field(0), obj.Field(0), int(shape.Refs()), false)
	return clone
}
