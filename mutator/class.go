package mutator

import (
	"fmt"
	"slices"

	"github.com/gcrig/gcrig/region"
)

// Layout counts the fields of a class. They are packed as the JVM packs them
// with compact headers: 8 bytes, 4 for each reference and int, 8 for each long.
type Layout struct{ Refs, Ints, Longs int }

// Words returns the size of an instance.
func (l Layout) Words() region.Words { return region.Words(1 + (l.Refs+l.Ints+1)/2 + l.Longs) }

// Class is a kind of object.
type Class struct {
	header region.Header
	words  Ref
	Name   string
	Layout Layout

	instances *Class // If this is a class of mirrors, that of their instances.
	loaded    bool   // Its last reference field holds a mirror.
}

// LongField names a 64-bit field. A Class gives it.
type LongField int

// IntField names a 32-bit field. A Class gives it.
type IntField int

// Shape returns the shape of the class's objects.
func (c *Class) Shape() region.Shape { return c.header.Shape() }

// Long returns the class's ith long field.
func (c *Class) Long(i int) LongField {
	if i < 0 || i >= c.Layout.Longs {
		panic(fmt.Sprintf("class %s has no long field %d", c.Name, i))
	}
	return LongField(8 * (int(c.words) - c.Layout.Longs + i))
}

// Int returns the class's ith int field.
func (c *Class) Int(i int) IntField {
	if i < 0 || i >= c.Layout.Ints {
		panic(fmt.Sprintf("class %s has no int field %d", c.Name, i))
	}
	return IntField(8 + 4*(c.Layout.Refs+i))
}

// The classes of every world.
const (
	refsClass = region.FirstClass + iota
	bytesClass
	longsClass
)

func arrayClasses() []*Class {
	return []*Class{
		refsClass:  {Name: "Object[]", header: region.RefArrayShape(refsClass).Header(0)},
		bytesClass: {Name: "byte[]", header: region.ArrayShape(bytesClass, 0).Header(0)},
		longsClass: {Name: "long[]", header: region.ArrayShape(longsClass, 3).Header(0)},
	}
}

// Define adds a class. Its instances can take up to 1016 bytes.
func (w *World) Define(name string, layout Layout) *Class {
	const most = int(region.MaxInstanceWords)
	if min(layout.Refs, layout.Ints, layout.Longs) < 0 || max(layout.Refs, layout.Ints, layout.Longs) > 2*most || int(layout.Words()) > most {
		panic(fmt.Sprintf("class %s: an instance takes 8 to %d bytes; use an array for more", name, 8*most))
	}
	for {
		old := w.classes.Load()
		id := region.ClassID(len(*old))
		if id > region.LastClass {
			panic(fmt.Sprintf("class %s: a world has room for %d classes", name, region.LastClass))
		}
		c := &Class{header: region.InstanceShape(id, layout.Words(), layout.Refs).Header(0), words: Ref(layout.Words()), Name: name, Layout: layout}
		classes := append(slices.Clip(*old), c)
		if w.classes.CompareAndSwap(old, &classes) {
			return c
		}
	}
}

// Class returns the class with an id, or nil if there is none.
func (w *World) Class(id region.ClassID) *Class {
	if classes := *w.classes.Load(); int(id) < len(classes) {
		return classes[id]
	}
	return nil
}
