package region

// Shape is the fixed half of a header. It gives an object's size and references
// with no table look-up.
//
//	bit  0      forwarded (in a Header only)
//	bit  1      array
//	bits 2-8    an instance's words, or log2 of an array's element size
//	bits 9-16   an instance's reference fields, or 1 if an array holds references
//	bits 17-31  class
//
// An instance's references follow its header. An array has a 4-byte length there.
type Shape uint32

const (
	forwardedBit = 1
	arrayBit     = 2
	sizeShift    = 2
	refsShift    = 9
	classShift   = 17
	refsMask     = 0xff << refsShift

	// MaxInstanceWords is the size of the largest object that is not an array.
	MaxInstanceWords Words = 127
	// MaxLength is the most elements that an array can have.
	MaxLength = 1<<31 - 1
)

// ClassID names an object's class.
type ClassID uint16

// The classes of blocks that are not objects, and the range of the others.
const (
	FillerClass ClassID = iota // Dead space that keeps the heap walkable.
	FreeClass                  // A chunk on a free list.
	FirstClass
	LastClass ClassID = 1<<15 - 1
)

// InstanceShape returns the shape of instances of a given size, header included.
func InstanceShape(class ClassID, size Words, refs int) Shape {
	return Shape(class)<<classShift | Shape(refs)<<refsShift | Shape(size)<<sizeShift
}

// ArrayShape returns the shape of primitive arrays with elements of 2^log2Size bytes.
func ArrayShape(class ClassID, log2Size int) Shape {
	return Shape(class)<<classShift | Shape(log2Size)<<sizeShift | arrayBit
}

// RefArrayShape returns the shape of arrays of references.
func RefArrayShape(class ClassID) Shape { return ArrayShape(class, 2) | 1<<refsShift }

// Class returns the class.
func (s Shape) Class() ClassID { return ClassID(s >> classShift) }

// IsArray reports whether objects of this shape have a length.
func (s Shape) IsArray() bool { return s&arrayBit != 0 }

// HasRefs reports whether objects of this shape can hold references.
func (s Shape) HasRefs() bool { return s&refsMask != 0 }

// Refs returns the number of an instance's reference fields.
func (s Shape) Refs() Field { return Field(uint8(s >> refsShift)) }

// Words returns the size of an instance.
func (s Shape) Words() Words { return Words(s>>sizeShift) & MaxInstanceWords }

// ArrayWords returns the size of an array of the given length.
func (s Shape) ArrayWords(length int) Words {
	return Words((uint64(length)<<(s>>sizeShift&3) + 19) / 8)
}

// ElementBytes returns the size of an array's elements.
func (s Shape) ElementBytes() int { return 1 << (s >> sizeShift & 3) }

// Blank returns the shape of the same class and size with no references. It is
// for an object that walkers may meet while its fields hold rubbish.
func (s Shape) Blank() Shape { return s &^ refsMask }

// Header is an object's first word: its Shape, and 32 bits of state that belong
// to the collector, such as an age, a count or a forwarding Ref.
type Header uint64

// Header returns the header with this shape and state.
func (s Shape) Header(state uint32) Header { return Header(state)<<32 | Header(s) }

// Shape returns the fixed half. A forwarded object keeps it, so it can still be walked.
func (h Header) Shape() Shape { return Shape(h) &^ forwardedBit }

// State returns the collector's half.
func (h Header) State() uint32 { return uint32(h >> 32) }

// Forwarded reports whether the object has been copied.
func (h Header) Forwarded() bool { return h&forwardedBit != 0 }

// Forwardee returns where a forwarded object went.
func (h Header) Forwardee() Ref { return Ref(h >> 32) }

// ForwardedTo returns the header that sends visitors to a copy.
func (h Header) ForwardedTo(to Ref) Header { return Header(to)<<32 | Header(uint32(h)) | forwardedBit }
