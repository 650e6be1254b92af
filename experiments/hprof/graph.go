// Package hprof reads the shape of a heap from a JVM's heap dump (the binary
// HPROF format that jcmd, jmap and -XX:+HeapDumpOnOutOfMemoryError write).
//
// It keeps each object's class, size and references, and the roots. Field
// values and the contents of primitive arrays are skipped unread. Sizes are
// those that the objects have in gcrig's arena: an 8-byte header, 4-byte
// references and 8-byte alignment.
package hprof

import (
	"iter"
	"math"
)

// Object numbers an object of a [Graph], from 0.
type Object uint32

// Null is the null reference.
const Null Object = math.MaxUint32

// Kind tells instances from the two kinds of array.
type Kind uint8

// The kinds of object.
const (
	Instance Kind = iota
	RefArray
	DataArray
)

// Class is the shape that its objects share. The object that stands for a Java
// class holds that class's static fields, so each has a Class of its own, named
// java.lang.Class.
type Class struct {
	Name string // as the JVM's class histogram spells it
	Kind Kind
	// Refs and DataBytes count an instance's reference fields and the bytes of
	// its other fields. For an array they describe one element.
	Refs, DataBytes int
}

const (
	headerBytes = 8
	lengthBytes = 4
	refBytes    = 4
	alignment   = 8
)

// Graph is a heap without its values.
type Graph struct {
	Classes []Class
	// Roots holds, in order and once each, the objects that the dump names as roots and
	// every class object, since an instance's header keeps its class alive.
	Roots []Object
	// Dangling counts references to objects that the dump leaves out. They read as Null.
	Dangling int

	objects list[object]
	edges   list[Object]
}

type object struct {
	class     uint32 // index in Graph.Classes
	length    uint32 // elements of an array; 1 for an instance
	firstEdge uint32 // index in Graph.edges
}

// Len returns the number of objects.
func (g *Graph) Len() int { return g.objects.len }

// ClassOf returns the index of o's class in Classes.
func (g *Graph) ClassOf(o Object) int { return int(g.objects.at(int(o)).class) }

// Length returns the number of elements of an array, and 1 for an instance.
func (g *Graph) Length(o Object) int { return int(g.objects.at(int(o)).length) }

// Bytes returns the size of o in the arena.
func (g *Graph) Bytes(o Object) int64 { return g.Classes[g.ClassOf(o)].bytes(g.Length(o)) }

func (c *Class) bytes(length int) int64 {
	size := headerBytes + int64(length)*int64(c.Refs*refBytes+c.DataBytes)
	if c.Kind != Instance {
		size += lengthBytes
	}
	return (size + alignment - 1) &^ (alignment - 1)
}

// Edges yields the slot and target of each of o's references that is not null.
func (g *Graph) Edges(o Object) iter.Seq2[int, Object] { return g.edgesOf(g.objects.at(int(o))) }

func (g *Graph) edgesOf(from object) iter.Seq2[int, Object] {
	return func(yield func(int, Object) bool) {
		for slot := range g.Classes[from.class].Refs * int(from.length) {
			if to := g.edges.at(int(from.firstEdge) + slot); to != Null && !yield(slot, to) {
				return
			}
		}
	}
}
