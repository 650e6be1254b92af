package remset

import "github.com/gcrig/gcrig/region"

// remembered is the bit of a header's state that says that the object is in an ObjectSet.
const remembered = 1 << 31

// ObjectSet lists objects, each at most once (Ungar, 1984). Each thread adds to a buffer of its own.
type ObjectSet struct {
	mem     region.Memory
	buffers []*ObjectBuffer
	drained []region.Ref
}

// ObjectBuffer is one thread's part of an ObjectSet.
type ObjectBuffer struct {
	mem     region.Memory
	objects []region.Ref
	_       [64]byte
}

// NewObjectSet returns an empty set.
func NewObjectSet(mem region.Memory) *ObjectSet { return &ObjectSet{mem: mem} }

// NewBuffer returns a buffer for one more thread. Calls must not overlap.
func (s *ObjectSet) NewBuffer() *ObjectBuffer {
	b := &ObjectBuffer{mem: s.mem}
	s.buffers = append(s.buffers, b)
	return b
}

// Add lists obj unless it is listed, or another thread wins the race to do so.
func (b *ObjectBuffer) Add(obj region.Ref) {
	h := b.mem.Header(obj)
	if h.State()&remembered == 0 && b.mem.SwapHeader(obj, h, h.Shape().Header(h.State()|remembered)) {
		b.objects = append(b.objects, obj)
	}
}

// Has reports whether obj is listed.
func (s *ObjectSet) Has(obj region.Ref) bool { return s.mem.Header(obj).State()&remembered != 0 }

// Drain empties the set and returns its objects, which are good until the next call.
// No thread may be adding.
func (s *ObjectSet) Drain() []region.Ref {
	s.drained = s.drained[:0]
	for _, b := range s.buffers {
		s.drained, b.objects = append(s.drained, b.objects...), b.objects[:0]
	}
	for _, obj := range s.drained {
		h := s.mem.Header(obj)
		s.mem.SetHeader(obj, h.Shape().Header(h.State()&^remembered))
	}
	return s.drained
}

// Bytes returns the most memory that the set has held.
func (s *ObjectSet) Bytes() region.Bytes {
	entries := cap(s.drained)
	for _, b := range s.buffers {
		entries += cap(b.objects)
	}
	return 4 * region.Bytes(entries)
}
