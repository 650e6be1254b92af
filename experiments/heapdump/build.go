package heapdump

import (
	"fmt"

	"github.com/gcrig/gcrig/experiments/hprof"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// defineClasses defines one class for each layout, so no name from the dump is used.
func defineClasses(w *mutator.World, classes []hprof.Class) []*mutator.Class {
	defined := make([]*mutator.Class, len(classes))
	byLayout := map[mutator.Layout]*mutator.Class{}
	for i, class := range classes {
		layout := mutator.Layout{Refs: class.Refs, Ints: (class.DataBytes + 3) / 4}
		if class.Kind != hprof.Instance || layout.Words() > region.MaxInstanceWords {
			continue
		}
		if byLayout[layout] == nil {
			byLayout[layout] = w.Define(fmt.Sprintf("Refs%dInts%d", layout.Refs, layout.Ints), layout)
		}
		defined[i] = byLayout[layout]
	}
	return defined
}

// shape says how to allocate an object: as an instance of class, or else as an array.
type shape struct {
	class  *mutator.Class
	array  arrayKind
	length int
}

type arrayKind uint8

const (
	refArray arrayKind = iota + 1
	byteArray
	longArray
)

// shapeOf returns a shape of o's size. An instance too large for the arena's
// classes, such as a class's static fields, becomes an array, a word larger if
// references fill it.
func (p *program) shapeOf(o hprof.Object) shape {
	const arrayHeaderBytes = 12
	index := p.graph.ClassOf(o)
	if p.classes[index] != nil {
		return shape{class: p.classes[index]}
	}
	class, length, payload := &p.graph.Classes[index], p.graph.Length(o), int(p.graph.Bytes(o)-arrayHeaderBytes)
	switch {
	case class.Refs > 0 && class.Kind == hprof.Instance:
		return shape{array: refArray, length: max(payload/4, class.Refs)}
	case class.Refs > 0:
		return shape{array: refArray, length: length}
	case payload > region.MaxLength:
		return shape{array: longArray, length: payload / 8}
	default:
		return shape{array: byteArray, length: payload}
	}
}

func (s shape) allocate(m *mutator.Mutator) mutator.Ref {
	switch s.array {
	case refArray:
		return m.NewRefs(s.length)
	case byteArray:
		return m.NewBytes(s.length)
	case longArray:
		return m.NewLongs(s.length)
	default:
		return m.New(s.class)
	}
}

// setTag writes a number where the object has room for one, for the checksum to read.
func (s shape) setTag(m *mutator.Mutator, obj mutator.Ref, tag int32) {
	if s.array == byteArray {
		m.Bytes(obj)[0] = byte(tag)
	} else if s.class != nil && s.class.Layout.Ints > 0 {
		m.SetInt(obj, s.class.Int(0), tag)
	}
}

// digest reads the size and tag of an object of this shape.
func (s shape) digest(m *mutator.Mutator, obj mutator.Ref) int64 {
	switch {
	case s.array == byteArray:
		return int64(m.Len(obj)) + int64(m.Bytes(obj)[0])
	case s.class == nil:
		return int64(m.Len(obj))
	case s.class.Layout.Ints > 0:
		return int64(m.Int(obj, s.class.Int(0)))
	default:
		return int64(m.ClassOf(obj).Layout.Refs)
	}
}

// slot is a reference field or an element.
type slot struct {
	index   uint32
	inArray bool
}

func (p *program) slotOf(holder hprof.Object, index int) slot {
	return slot{uint32(index), p.classes[p.graph.ClassOf(holder)] == nil}
}

func (s slot) load(m *mutator.Mutator, holder mutator.Ref) mutator.Ref {
	if s.inArray {
		return m.LoadAt(holder, int(s.index))
	}
	return m.Load(holder, mutator.Field(s.index))
}

func (s slot) store(m *mutator.Mutator, holder, value mutator.Ref) {
	if s.inArray {
		m.StoreAt(holder, int(s.index), value)
	} else {
		m.Store(holder, mutator.Field(s.index), value)
	}
}

// pageLength keeps the pages of build's table far below the size of a humongous object.
const pageLength = 4096

// build allocates every reachable object, then links them. Until then a table
// in the arena holds them by number, since they may move.
func (p *program) build(m *mutator.Mutator) {
	objects := hprof.Object(p.graph.Len())
	pages := m.Push(m.NewRefs(p.graph.Len()/pageLength + 1))
	page := func(o hprof.Object) mutator.Ref { return m.LoadAt(pages.Get(), int(o/pageLength)) }
	built := func(o hprof.Object) mutator.Ref { return m.LoadAt(page(o), int(o%pageLength)) }
	for o := range objects {
		if !p.tree.Reaches(o) {
			continue
		}
		if page(o) == mutator.Nil {
			fresh := m.NewRefs(min(pageLength, p.graph.Len()))
			m.StoreAt(pages.Get(), int(o/pageLength), fresh)
		}
		shape := p.shapeOf(o)
		obj := shape.allocate(m)
		shape.setTag(m, obj, int32(o))
		m.StoreAt(page(o), int(o%pageLength), obj)
	}
	p.link(m, built)
	for _, root := range p.graph.Roots {
		m.Poll()
		p.roots = append(p.roots, m.NewHandle(mutator.StaticRoot, built(root)))
	}
	m.Pop()
}

// link stores every reference. It looks up a batch of targets before it stores
// any, so that their cache misses overlap, and polls only between batches.
func (p *program) link(m *mutator.Mutator, built func(hprof.Object) mutator.Ref) {
	type edge struct {
		from, to hprof.Object
		slot     slot
	}
	var targets [128]mutator.Ref
	batch := make([]edge, 0, len(targets))
	flush := func() {
		m.Poll()
		for i, e := range batch {
			targets[i] = built(e.to)
		}
		for i, e := range batch {
			e.slot.store(m, built(e.from), targets[i])
		}
		batch = batch[:0]
	}
	for o := range hprof.Object(p.graph.Len()) {
		if !p.tree.Reaches(o) {
			continue
		}
		for index, target := range p.graph.Edges(o) {
			if batch = append(batch, edge{o, target, p.slotOf(o, index)}); len(batch) == len(targets) {
				flush()
			}
		}
	}
	flush()
}
