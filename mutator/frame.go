package mutator

// Frame is a depth of the root stack.
type Frame int

// Enter begins a frame.
func (m *Mutator) Enter() Frame { return Frame(m.depth) }

// Leave ends a frame. Its roots and its Locals die.
func (m *Mutator) Leave(f Frame) {
	if int(f) > m.depth {
		panic("a frame was left twice, or popped too far")
	}
	m.depth = int(f)
}

// locals lies beside the root stack, and holds the data fields of Locals.
type locals struct {
	data [MaxRoots]int64
	made int64
}

// Local is an object that is allocated in a frame. As after HotSpot's scalar
// replacement there is no object, only its fields: its references are roots, and
// need no barrier. It has no Ref, so it cannot escape, and it never goes stale.
type Local struct {
	m      *Mutator
	class  *Class
	base   int   // It takes one place on the root stack for each 4 bytes.
	serial int64 // Kept where its header would be.
}

// NewLocal allocates an instance in the current frame, with all fields zero.
func (m *Mutator) NewLocal(c *Class) Local {
	if m.locals == nil {
		m.locals = new(locals)
	}
	m.locals.made++
	l := Local{m, c, m.depth, m.locals.made}
	for range 2 * c.words {
		m.Push(Nil)
	}
	clear(m.locals.data[l.base:m.depth])
	m.locals.data[l.base] = l.serial
	return l
}

// place returns where the field at a byte offset is kept.
func (l Local) place(offset int) int {
	size := 2 * int(l.class.words)
	if l.base+size > l.m.depth || l.m.locals.data[l.base] != l.serial {
		panic("a Local was used after its frame had ended")
	}
	if offset >= 4*size {
		panic("a Local has no such field")
	}
	return l.base + offset/4
}

// Field returns a reference field.
func (l Local) Field(f Field) Root {
	if f >= Field(l.class.Layout.Refs) {
		panic("a Local has no such field")
	}
	return Root{&l.m.roots[l.place(8+4*int(f))]}
}

// Long reads a 64-bit field.
func (l Local) Long(f LongField) int64 { return l.m.locals.data[l.place(int(f))] }

// SetLong writes a 64-bit field.
func (l Local) SetLong(f LongField, value int64) { l.m.locals.data[l.place(int(f))] = value }

// Int reads a 32-bit field.
func (l Local) Int(f IntField) int32 { return int32(l.m.locals.data[l.place(int(f))]) }

// SetInt writes a 32-bit field.
func (l Local) SetInt(f IntField, value int32) { l.m.locals.data[l.place(int(f))] = int64(value) }
