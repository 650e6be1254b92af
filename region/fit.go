package region

import "math/bits"

// Fit keeps free chunks, and chooses among them. Its user locks it.
type Fit interface {
	// Add makes s, of at least MinChunk words, a free chunk.
	Add(s Span)
	// Take removes a chunk of at least size words. It returns an empty span only if there is none.
	Take(size Words) Span
	// Reset forgets every chunk.
	Reset()
}

// Take implements Fit, as best fit: the smallest chunk that is large enough.
func (f *FreeList) Take(size Words) Span {
	if chunk, _ := f.atLeast(size); chunk != Nil {
		return f.Remove(chunk)
	}
	return Span{}
}

// chain is a singly linked list of free chunks.
type chain = Ref

func (m Memory) nextChunk(chunk Ref) *chain { return (*chain)(m.at(chunk + 2)) }

// link makes s a chunk, and puts it before the one at place.
func (m Memory) link(place *chain, s Span) {
	m.fill(s, FreeClass)
	*m.nextChunk(s.Start), *place = *place, s.Start
}

// unlink removes the first chunk of at least size words, if there is one.
func (m Memory) unlink(place *chain, size Words) Span {
	for ; *place != Nil; place = m.nextChunk(*place) {
		if chunk := place.Extent(m.Size(*place)); chunk.Words() >= size {
			*place = *m.nextChunk(chunk.Start)
			return chunk
		}
	}
	return Span{}
}

func (m Memory) longest(chunk chain) (size Words) {
	for ; chunk != Nil; chunk = *m.nextChunk(chunk) {
		size = max(size, m.Size(chunk))
	}
	return size
}

// segmentWords is how much of the heap shares a list of FirstFit: longer lists, or a larger tree.
const segmentWords = 256

// FirstFit chooses the chunk with the lowest address. One list would be searched past
// the same splinters again and again, so each segment of the heap has its own, and a
// tree of the largest sizes leads to the right one (Brent, TOPLAS 1989).
type FirstFit struct {
	mem     Memory
	lists   []chain // In order of address.
	largest []Words // Node i has children 2i and 2i+1. The second half has a leaf for each list.
}

// NewFirstFit returns an empty FirstFit.
func NewFirstFit(a *Arena) *FirstFit {
	n := 1 << bits.Len32(uint32(a.End/segmentWords))
	return &FirstFit{a.Memory, NewTable[chain](a, n), NewTable[Words](a, 2*n)}
}

// Add implements Fit.
func (f *FirstFit) Add(s Span) {
	segment := int(s.Start / segmentWords)
	place := &f.lists[segment]
	for *place != Nil && *place < s.Start {
		place = f.mem.nextChunk(*place)
	}
	f.mem.link(place, s)
	for i := len(f.lists) + segment; i > 0 && f.largest[i] < s.Words(); i /= 2 {
		f.largest[i] = s.Words()
	}
}

// Take implements Fit.
func (f *FirstFit) Take(size Words) Span {
	if f.largest[1] < size {
		return Span{}
	}
	i := 1
	for i < len(f.lists) {
		if i *= 2; f.largest[i] < size {
			i++
		}
	}
	list := &f.lists[i-len(f.lists)]
	chunk := f.mem.unlink(list, size)
	if chunk.Words() == f.largest[i] {
		for left := f.mem.longest(*list); i > 0 && f.largest[i] != left; i /= 2 {
			f.largest[i], left = left, max(left, f.largest[i^1])
		}
	}
	return chunk
}

// Reset implements Fit.
func (f *FirstFit) Reset() { f.forget(1) }

func (f *FirstFit) forget(i int) {
	if f.largest[i] == 0 {
		return
	}
	if f.largest[i] = 0; i >= len(f.lists) {
		f.lists[i-len(f.lists)] = Nil
		return
	}
	f.forget(2 * i)
	f.forget(2*i + 1)
}

// sizeClass gives four classes to each doubling, so sizes in a class differ by under a quarter.
func sizeClass(size Words) int {
	shift := max(0, bits.Len32(uint32(size))-3)
	return 4*shift + int(size>>shift)
}

const sizeClasses = 128

// SizeClasses is segregated fit: it takes the newest chunk of the first class in
// which all are large enough, with no search.
type SizeClasses struct {
	mem     Memory
	lists   [sizeClasses]chain
	bound   [sizeClasses]Words       // No chunk of the class is larger.
	stocked [sizeClasses / 64]uint64 // Which lists have a chunk.
}

// NewSizeClasses returns an empty SizeClasses.
func NewSizeClasses(mem Memory) *SizeClasses { return &SizeClasses{mem: mem} }

// Add implements Fit.
func (f *SizeClasses) Add(s Span) {
	class := sizeClass(s.Words())
	f.mem.link(&f.lists[class], s)
	f.bound[class] = max(f.bound[class], s.Words())
	f.stocked[class/64] |= 1 << (class % 64)
}

// Take implements Fit. Only as a last resort does it search the class that size lies within.
func (f *SizeClasses) Take(size Words) Span {
	for class := sizeClass(size-1) + 1; class < sizeClasses; class = (class | 63) + 1 {
		if word := f.stocked[class/64] >> (class % 64); word != 0 {
			return f.takeFrom(class+bits.TrailingZeros64(word), size)
		}
	}
	if class := sizeClass(size); f.bound[class] >= size {
		return f.takeFrom(class, size)
	}
	return Span{}
}

func (f *SizeClasses) takeFrom(class int, size Words) Span {
	chunk := f.mem.unlink(&f.lists[class], size)
	if chunk.Empty() {
		f.bound[class] = f.mem.longest(f.lists[class])
	}
	if f.lists[class] == Nil {
		f.stocked[class/64] &^= 1 << (class % 64)
	}
	return chunk
}

// Reset implements Fit.
func (f *SizeClasses) Reset() { *f = SizeClasses{mem: f.mem} }
