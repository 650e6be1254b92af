package hprof

import (
	"cmp"
	"strings"
)

// javaClass says how to read the instances of a class.
type javaClass struct {
	superID    id
	ownBytes   int   // of the fields that it declares itself, in the dump
	refOffsets []int // of those that are references

	// These are set by layout.
	laidOut       bool
	super         *javaClass
	instanceBytes int64  // of all fields, in the dump
	index         uint32 // in Graph.Classes
}

// class reads a class's entry, and adds the object that holds its static fields.
func (r *reader) class(self id) {
	class := &javaClass{superID: r.id()}
	refs := []id{class.superID, r.id(), r.id(), r.id()} // loader, signers, protection domain
	r.take(2*r.idBytes + 4)                             // two reserved ids, and a size
	for n := r.u2(); n > 0 && r.err == nil; n-- {       // constants
		r.take(2)
		r.take(r.valueType().bytes)
	}
	dataBytes := 0
	for n := r.u2(); n > 0 && r.err == nil; n-- { // static fields
		r.id()
		if field := r.valueType(); field.isRef() {
			refs = append(refs, r.id())
		} else {
			dataBytes += len(r.take(field.bytes))
		}
	}
	for n := r.u2(); n > 0 && r.err == nil; n-- { // instance fields
		r.id()
		field := r.valueType()
		if field.isRef() {
			class.refOffsets = append(class.refOffsets, class.ownBytes)
		}
		class.ownBytes += field.bytes
	}
	if r.classes[self] != nil {
		return
	}
	r.classes[self] = class
	r.roots.add(self)
	r.add(self, r.addClass(Class{Name: "java.lang.Class", Refs: len(refs), DataBytes: dataBytes}), 1)
	for _, target := range refs {
		r.targets.add(target)
	}
}

func (r *reader) addClass(class Class) uint32 {
	r.graph.Classes = append(r.graph.Classes, class)
	return uint32(len(r.graph.Classes) - 1)
}

// maxSuperclasses bounds the work for one instance, and ends a circular chain.
const maxSuperclasses = 256

// layout returns the class, linked to its superclasses, or nil if one of them has not been read.
func (r *reader) layout(key id) *javaClass {
	class := r.classes[key]
	if class == nil || class.laidOut {
		return class
	}
	var refs, size int
	for c, depth := class, 0; ; c, depth = c.super, depth+1 {
		refs += len(c.refOffsets)
		size += c.ownBytes
		if c.superID == 0 {
			break
		}
		if depth == maxSuperclasses {
			r.failAt(r.offset, "class %#x has more than %d superclasses", key, maxSuperclasses)
			return nil
		}
		if c.super = r.classes[c.superID]; c.super == nil {
			return nil
		}
	}
	class.laidOut, class.instanceBytes = true, int64(size)
	class.index = r.addClass(Class{Refs: refs, DataBytes: size - refs*r.idBytes})
	return class
}

// arrayType is the class of a reference array, or the element of a primitive one.
type arrayType struct {
	class   id
	element valueType
}

func (r *reader) arrayClass(t arrayType) uint32 {
	index, known := r.arrays[t]
	if !known {
		class := Class{Kind: RefArray, Refs: 1}
		if t.element.bytes > 0 {
			class = Class{Name: "[" + string(t.element.letter), Kind: DataArray, DataBytes: t.element.bytes}
		}
		index = r.addClass(class)
		r.arrays[t] = index
	}
	return index
}

// nameClasses runs last, since a name may come anywhere in a dump.
func (r *reader) nameClasses() {
	// A dump writes java/util/Map where Java writes java.util.Map, and a hidden class's /0x as +0x.
	javaSpelling := strings.NewReplacer("/", ".", "+0x", "/0x")
	spelled := map[id]string{} // Classes of several loaders share a name.
	name := func(index uint32, class id) {
		key := r.classNames[class]
		if spelled[key] == "" {
			spelled[key] = cmp.Or(javaSpelling.Replace(r.strings[key]), "(unnamed)")
		}
		r.graph.Classes[index].Name = spelled[key]
	}
	for key, class := range r.classes {
		if class.laidOut {
			name(class.index, key)
		}
	}
	for t, index := range r.arrays {
		if t.element.bytes == 0 {
			name(index, t.class)
		}
	}
}
