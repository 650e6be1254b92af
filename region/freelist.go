package region

import (
	"cmp"
	"math/bits"
	"slices"
)

const (
	// MinChunk is the size of the smallest free chunk: a header, a length and two links.
	MinChunk Words = 3
	// ExactSizes is the least size that has no list of its own.
	ExactSizes Words = 257
)

// FreeList keeps free chunks, linked through the chunks themselves: one list for
// each small size, and a dictionary of the larger sizes. Its user locks it.
type FreeList struct {
	mem        Memory
	exact      [ExactSizes]Ref
	stocked    [(ExactSizes + 63) / 64]uint64 // Which exact lists have a chunk.
	dictionary []sizeList                     // In order of size.
	free       Words
}

type sizeList struct {
	size Words
	head Ref
}

// A chunk's links follow its length, where an array's elements would.
const previousLink, nextLink = 0, 1

// NewFreeList returns an empty FreeList.
func NewFreeList(mem Memory) *FreeList { return &FreeList{mem: mem} }

// Reset forgets every chunk.
func (f *FreeList) Reset() { *f = FreeList{mem: f.mem, dictionary: f.dictionary[:0]} }

// Free returns the total size of the chunks.
func (f *FreeList) Free() Words { return f.free }

// Largest returns the size of the largest chunk.
func (f *FreeList) Largest() Words {
	if n := len(f.dictionary); n > 0 {
		return f.dictionary[n-1].size
	}
	size := ExactSizes - 1
	for size > 0 && f.exact[size] == Nil {
		size--
	}
	return size
}

func (f *FreeList) search(size Words) (int, bool) {
	return slices.BinarySearchFunc(f.dictionary, size, func(l sizeList, size Words) int { return cmp.Compare(l.size, size) })
}

// swapHead makes chunk the first of its size, and returns the one that was.
func (f *FreeList) swapHead(size Words, chunk Ref) (old Ref) {
	if size < ExactSizes {
		old, f.exact[size] = f.exact[size], chunk
		f.stocked[size/64] &^= 1 << (size % 64)
		if chunk != Nil {
			f.stocked[size/64] |= 1 << (size % 64)
		}
		return old
	}
	switch i, found := f.search(size); {
	case !found:
		f.dictionary = slices.Insert(f.dictionary, i, sizeList{size, chunk})
	case chunk == Nil:
		old = f.dictionary[i].head
		f.dictionary = slices.Delete(f.dictionary, i, i+1)
	default:
		old, f.dictionary[i].head = f.dictionary[i].head, chunk
	}
	return old
}

// Add makes s, of at least MinChunk words, a free chunk.
func (f *FreeList) Add(s Span) {
	f.mem.fill(s, FreeClass)
	next := f.swapHead(s.Words(), s.Start)
	f.mem.SetSlot(s.Start.Element(previousLink), Nil.Slot())
	f.mem.SetSlot(s.Start.Element(nextLink), next.Slot())
	if next != Nil {
		f.mem.SetSlot(next.Element(previousLink), s.Start.Slot())
	}
	f.free += s.Words()
}

// Remove takes a chunk off its list.
func (f *FreeList) Remove(chunk Ref) Span {
	size := f.mem.Size(chunk)
	previous, next := f.mem.Slot(chunk.Element(previousLink)), f.mem.Slot(chunk.Element(nextLink))
	if previous.Ref() == Nil {
		f.swapHead(size, next.Ref())
	} else {
		f.mem.SetSlot(previous.Ref().Element(nextLink), next)
	}
	if next.Ref() != Nil {
		f.mem.SetSlot(next.Ref().Element(previousLink), previous)
	}
	f.free -= size
	return chunk.Extent(size)
}

// BestFit removes a chunk of exactly size words, or else the smallest that would
// leave a remainder of at least MinChunk. It returns an empty span if there is none.
func (f *FreeList) BestFit(size Words) Span {
	chunk, found := f.atLeast(size)
	if found != size && found < size+MinChunk {
		chunk, _ = f.atLeast(size + MinChunk)
	}
	if chunk == Nil {
		return Span{}
	}
	return f.Remove(chunk)
}

func (f *FreeList) atLeast(size Words) (Ref, Words) {
	for ; size < ExactSizes; size = min((size|63)+1, ExactSizes) {
		if word := f.stocked[size/64] >> (size % 64); word != 0 {
			size += Words(bits.TrailingZeros64(word))
			return f.exact[size], size
		}
	}
	if i, _ := f.search(size); i < len(f.dictionary) {
		return f.dictionary[i].head, f.dictionary[i].size
	}
	return Nil, 0
}
