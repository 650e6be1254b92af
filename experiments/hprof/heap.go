package hprof

import (
	"bytes"
	"math"
)

// Tags of a heap's entries.
const (
	rootJNIGlobal   = 0x01
	rootJNILocal    = 0x02
	rootJavaFrame   = 0x03
	rootNativeStack = 0x04
	rootStickyClass = 0x05
	rootThreadBlock = 0x06
	rootMonitor     = 0x07
	rootThread      = 0x08
	rootUnknown     = 0xff
	entryClass      = 0x20
	entryInstance   = 0x21
	entryRefArray   = 0x22
	entryDataArray  = 0x23
)

// heap reads the entries of one heap record.
func (r *reader) heap() {
	for r.offset < r.end && r.err == nil {
		switch tag := r.u1(); tag {
		case entryClass:
			r.class(r.objectID())
		case entryInstance:
			r.instance(r.objectID())
		case entryRefArray:
			r.refArray(r.objectID())
		case entryDataArray:
			r.dataArray(r.objectID())
		case rootUnknown, rootStickyClass, rootMonitor:
			r.root(0)
		case rootNativeStack, rootThreadBlock:
			r.root(4)
		case rootJNILocal, rootJavaFrame, rootThread:
			r.root(8)
		case rootJNIGlobal:
			r.root(r.idBytes)
		default:
			r.failAt(r.offset-1, "unknown kind of heap entry 0x%02x", tag)
		}
	}
}

// root reads a root, and skips the bytes that say who holds it.
func (r *reader) root(holderBytes int) {
	r.roots.add(r.id())
	r.take(holderBytes)
}

// objectID reads how every object's entry begins: its id and a stack trace.
func (r *reader) objectID() id {
	self := r.id()
	r.take(4)
	return self
}

// maxBytes is the largest arena there is.
const maxBytes = 32 << 30

// add starts an object. The targets that are added next are its references.
func (r *reader) add(self id, class uint32, length int64) {
	r.bytes += r.graph.Classes[class].bytes(int(length))
	if r.bytes >= maxBytes || r.targets.len > math.MaxUint32 {
		r.failAt(r.offset, "the heap is past the limit of %d GiB and 2^32 references", maxBytes>>30)
	}
	r.ids.add(self)
	r.graph.objects.add(object{class: class, length: uint32(length), firstEdge: uint32(r.targets.len)})
}

func (r *reader) refArray(self id) {
	length := r.u4()
	r.add(self, r.arrayClass(arrayType{class: r.id()}), length)
	for ; length > 0 && r.fits(length*int64(r.idBytes)); length-- {
		r.targets.add(r.id())
	}
}

func (r *reader) dataArray(self id) {
	length, element := r.u4(), r.valueType()
	if element.isRef() {
		r.failAt(r.offset-1, "a primitive array of references")
	}
	if size := length * int64(element.bytes); r.fits(size) {
		r.add(self, r.arrayClass(arrayType{element: element}), length)
		r.skip(size)
	}
}

func (r *reader) instance(self id) {
	class, size := r.id(), r.u4()
	if layout := r.layout(class); layout != nil {
		r.fields(self, layout, size)
		return
	}
	early := earlyInstance{self: self, class: class, offset: r.offset}
	for ; size > 0 && r.fits(size); size -= bufferBytes {
		early.fields = append(early.fields, r.take(int(min(size, bufferBytes)))...)
	}
	r.early = append(r.early, early)
}

// fields reads an instance's fields: its own class's first, then its superclass's.
func (r *reader) fields(self id, class *javaClass, size int64) {
	if size != class.instanceBytes {
		r.failAt(r.offset-4, "an instance has %d bytes of fields, but its class declares %d", size, class.instanceBytes)
	}
	r.add(self, class.index, 1)
	for ; class != nil; class = class.super {
		fields := r.take(class.ownBytes)
		if r.err != nil {
			return
		}
		for _, at := range class.refOffsets {
			r.targets.add(id(bigEndian(fields[at : at+r.idBytes])))
		}
	}
}

// earlyInstance came before its class, which the format allows.
type earlyInstance struct {
	self, class id
	offset      int64
	fields      []byte
}

func (r *reader) addEarlyInstances() {
	r.end = betweenRecords
	for _, early := range r.early {
		layout := r.layout(early.class)
		if layout == nil {
			r.failAt(early.offset, "the dump lacks class %#x of an instance, or one of its superclasses", early.class)
			return
		}
		r.in.Reset(bytes.NewReader(early.fields))
		r.offset = early.offset
		r.fields(early.self, layout, int64(len(early.fields)))
	}
}
