package mutator

import (
	"fmt"

	"github.com/gcrig/gcrig/region"
)

// Loaders and their classes are ordinary objects, so that no collector needs to know of them:
//
//	instance -> mirror <-> loader
//
// An instance has a hidden last field for its class's mirror, the object that holds the
// statics. A mirror refers to its loader, and a loader to the list of its mirrors. The
// reference table holds the loader weakly, and its metadata goes when it dies.
const (
	firstMirror Field = 0 // Of a loader.

	mirrorLoader Field = 0
	nextMirror   Field = 1
	firstStatic  Field = 2
)

// loaderData is a loader's part of the metaspace.
type loaderData struct {
	number     int32 // Its place in Metaspace.loaders, which the loader object holds.
	serial     int
	chunks     []chunk
	room, used region.Bytes
	classes    []string
}

// ClassFile is what loaders define classes from. A copy with another Name or Metadata is as good.
type ClassFile struct {
	Name     string
	Metadata region.Bytes // What a class takes in the metaspace.
	mirrors  *Class
}

// NewClassFile describes classes whose instances have a layout, and which have some static reference fields.
func (s *Metaspace) NewClassFile(name string, layout Layout, statics int, metadata region.Bytes) ClassFile {
	layout.Refs++
	mirrors := s.world.Define("Class<"+name+">", Layout{Refs: int(firstStatic) + statics})
	mirrors.instances = s.world.Define(name, layout)
	mirrors.instances.loaded = true
	return ClassFile{name, metadata, mirrors}
}

// Static returns the field of a mirror that is the class's ith static.
func (f ClassFile) Static(i int) Field {
	if i < 0 || int(firstStatic)+i >= f.mirrors.Layout.Refs {
		panic(fmt.Sprintf("class %s has no static field %d", f.Name, i))
	}
	return firstStatic + Field(i)
}

// Long returns the instances' ith long field.
func (f ClassFile) Long(i int) LongField { return f.mirrors.instances.Long(i) }

// Int returns the instances' ith int field.
func (f ClassFile) Int(i int) IntField { return f.mirrors.instances.Int(i) }

// NewLoader allocates a class loader.
func (m *Mutator) NewLoader() Ref {
	s, r := m.world.metaspace, &m.world.references
	if s == nil {
		panic("a class loader needs World.UseMetaspace")
	}
	loader := m.New(s.loaderClass)
	r.lock.Lock()
	defer r.lock.Unlock()
	s.made++
	data := &loaderData{number: int32(len(s.loaders)), serial: s.made}
	if last := len(s.freeNumbers) - 1; last >= 0 {
		data.number, s.freeNumbers = s.freeNumbers[last], s.freeNumbers[:last]
		s.loaders[data.number] = data
	} else {
		s.loaders = append(s.loaders, data)
	}
	m.SetInt(loader, s.loaderClass.Int(0), data.number)
	m.SetLong(loader, s.loaderClass.Long(0), int64(data.serial))
	if s.unloading {
		r.add(reference{strength: loaded, referent: loader, loader: data})
	} else {
		m.NewHandle(StaticRoot, loader)
	}
	return loader
}

// DefineClass has a loader define one more class, and returns its mirror. It is a safepoint.
func (m *Mutator) DefineClass(loader Ref, file ClassFile) Ref {
	s, r := m.world.metaspace, &m.world.references
	if m.mem.Shape(loader) != s.loaderClass.Shape() {
		panic("not a class loader")
	}
	if file.Metadata < 1 || file.Metadata > MaxMetadata {
		panic(fmt.Sprintf("class %s: its metadata takes from 1 byte to %v", file.Name, MaxMetadata))
	}
	r.lock.Lock()
	data := s.loaders[m.Int(loader, s.loaderClass.Int(0))]
	r.lock.Unlock()
	if data == nil || int64(data.serial) != m.Long(loader, s.loaderClass.Long(0)) {
		panic(`invariant "a reachable loader is not unloaded" broken`)
	}

	m.Push(loader)
	m.Push(m.New(file.mirrors))
	s.allocate(m, data, file)
	mirror := m.Pop()
	loader = m.Pop()
	m.Store(mirror, mirrorLoader, loader)
	for {
		first := m.Load(loader, firstMirror)
		if m.Store(mirror, nextMirror, first); m.CompareAndSwap(loader, firstMirror, first, mirror) {
			return mirror
		}
	}
}

func (m *Mutator) instancesOf(mirror Ref) *Class {
	c := m.ClassOf(mirror).instances
	if c == nil {
		panic("not the mirror of a class")
	}
	return c
}

// NewInstance allocates an instance of a loaded class.
func (m *Mutator) NewInstance(mirror Ref) Ref {
	c := m.instancesOf(mirror)
	m.Push(mirror)
	obj := m.New(c)
	m.Store(obj, Field(c.Layout.Refs-1), m.Pop())
	return obj
}

// MirrorOf returns the mirror of an object's class, or Nil if no loader defined that.
func (m *Mutator) MirrorOf(obj Ref) Ref {
	if c := m.ClassOf(obj); c.loaded {
		return m.Load(obj, Field(c.Layout.Refs-1))
	}
	return Nil
}

// LoaderOf returns the loader that defined a class.
func (m *Mutator) LoaderOf(mirror Ref) Ref {
	m.instancesOf(mirror)
	return m.Load(mirror, mirrorLoader)
}
