package scenario

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// kind is a kind of object, by the word that makes one.
type kind string

const (
	array        kind = "array" // Of bytes. The word may be left out.
	refs         kind = "refs"
	node         kind = "node"
	finalizable  kind = "finalizable"
	resurrecting kind = "resurrecting"
	interned     kind = "interned"
	soft         kind = "soft"
	weak         kind = "weak"
	phantom      kind = "phantom"
	referent     kind = "referent"
	loader       kind = "loader"
	class        kind = "class"
	instance     kind = "instance"
)

const (
	// extraHeader is what HotSpot's 16-byte header of an array has over the 12 bytes here.
	// Arrays are that much longer, so that they take just the room that they take there.
	extraHeader = 4
	maxObject   = 2*region.GiB - 16
)

// The reference fields of a node.
const (
	next mutator.Field = iota
	payload
)

func (p *parser) object() (o object, err error) {
	o.kind = array
	if !p.done() && unicode.IsLetter([]rune(p.words[0])[0]) {
		o.kind = kind(p.next())
	}
	switch o.kind {
	case array, refs, node, finalizable, resurrecting, interned, class:
		if o.size, err = p.size(); err != nil {
			return o, err
		}
		if o.size > maxObject {
			return o, fmt.Errorf("%v is too large: as in Java, the limit is 2g-16", o.size)
		}
		if o.kind != class {
			return o, nil
		}
		if o.size == 0 || !p.accept("in") {
			return o, fmt.Errorf("a class needs a size and a loader, as in %q", "class 4k in l")
		}
		o.of, err = p.known()
	case soft, weak, phantom, referent, instance:
		_ = p.accept("of") || p.accept("to")
		o.of, err = p.known()
	case loader:
		p.loadsClasses = true
	default:
		err = fmt.Errorf("%q is no size or kind of object: use a size such as 6m, or one of refs, node, finalizable, "+
			"resurrecting, interned, soft, weak, phantom, referent, loader, class, instance", o.kind)
	}
	return o, err
}

// variable is a static field that the scenario has named.
type variable struct {
	*mutator.Handle
	name     string
	kind     kind
	watches  *variable // What a reference was made to.
	enqueued bool
}

// get returns what a variable holds, which must be of one of some kinds, if any are given.
func (p *player) get(index int, kinds ...kind) mutator.Ref {
	v := &p.variables[index]
	if v.Get() == mutator.Nil {
		p.fail(fmt.Errorf("%s holds nothing here", v.name))
	}
	if len(kinds) > 0 && !slices.Contains(kinds, v.kind) {
		p.fail(fmt.Errorf("%s is of the kind %s, and this needs one of %v", v.name, v.kind, kinds))
	}
	return v.Get()
}

// make allocates an object for a variable, which may have no name and no handle, and notes its kind there.
func (p *player) make(o object, v *variable) (obj mutator.Ref) {
	m, made := p.m, variable{Handle: v.Handle, name: v.name, kind: o.kind}
	switch o.kind {
	case array:
		obj = m.NewBytes(int(o.size) + extraHeader)
	case interned:
		obj = m.Intern(m.NewBytes(int(o.size) + extraHeader))
	case refs:
		obj = m.NewRefs(int(o.size+3+extraHeader) / 4)
	case node, finalizable, resurrecting:
		holder := m.Push(m.New(p.node))
		data := m.NewBytes(int(o.size) + extraHeader)
		m.Store(holder.Get(), payload, data)
		if obj = m.Pop(); o.kind != node {
			m.Finalize(obj, func(m *mutator.Mutator, obj mutator.Ref) { p.finalize(m, obj, o.kind, v) })
		}
	case soft:
		obj, made.watches = m.NewReference(mutator.Soft, p.get(o.of), nil), &p.variables[o.of]
	case weak:
		obj, made.watches = m.NewReference(mutator.Weak, p.get(o.of), nil), &p.variables[o.of]
	case phantom:
		obj, made.watches = m.NewReference(mutator.Phantom, p.get(o.of), p.queue), &p.variables[o.of]
	case referent:
		obj = m.Referent(p.get(o.of, soft, weak))
	case loader:
		obj = m.NewLoader()
	case class:
		obj = m.DefineClass(p.get(o.of, loader), p.classFile(v.name, o.size))
	case instance:
		obj = m.NewInstance(p.get(o.of, class))
	}
	*v = made
	return obj
}

func (p *player) classFile(name string, size region.Bytes) mutator.ClassFile {
	file := p.plugin
	if file.Metadata = size; name != "" {
		file.Name = name
	}
	return file
}

// finalize runs on the finalizer thread. It tells what has become of the references to its object.
func (p *player) finalize(m *mutator.Mutator, obj mutator.Ref, k kind, v *variable) {
	parts := []string{"finalizing " + v.name}
	if v.name == "" {
		parts[0] = "finalizing an object with no name"
	}
	if k == resurrecting {
		v.Set(obj)
		v.kind = k
	}
	for i := range p.variables {
		if other := &p.variables[i]; other.watches == v && other.Get() != mutator.Nil {
			parts = append(parts, other.state(m))
		}
	}
	p.say(strings.Join(parts, "; "))
}

func (v *variable) state(m *mutator.Mutator) string {
	state := "held"
	switch {
	case v.Get() == mutator.Nil:
		state = "empty"
	case v.kind == phantom && v.enqueued:
		state = "enqueued"
	case v.kind == phantom:
		state = "not enqueued"
	case v.watches != nil && m.Cleared(v.Get()):
		state = "cleared"
	case v.watches != nil:
		state = "not cleared"
	}
	return v.name + ": " + state
}
