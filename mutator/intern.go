package mutator

import (
	"bytes"
	"hash/maphash"

	"github.com/gcrig/gcrig/sched"
)

// stringTable finds the interned strings, which are entries of the reference table, by their contents.
type stringTable struct {
	seed      maphash.Seed
	byHash    map[uint64]entryIndex
	constants map[string]*Handle
}

func newStringTable() stringTable {
	return stringTable{maphash.MakeSeed(), map[uint64]entryIndex{}, map[string]*Handle{}}
}

// NewString allocates a string, which is an array of bytes.
func (m *Mutator) NewString(text string) Ref {
	s := m.NewBytes(len(text))
	copy(m.Bytes(s), text)
	return s
}

// Intern returns the one live string that has the contents of s, which must not
// change afterwards. The table keeps no string alive.
func (m *Mutator) Intern(s Ref) Ref {
	if m.mem.Shape(s).Class() != bytesClass {
		panic("only an array of bytes can be interned")
	}
	r, text := &m.world.references, m.Bytes(s)
	hash := maphash.Bytes(r.strings.seed, text)
	m.world.Machine.Work(sched.TableWord, len(text)/8+1)

	r.lock.Lock()
	i := r.strings.byHash[hash]
	for i != 0 && !bytes.Equal(text, m.Bytes(r.table[i].referent)) {
		i = r.table[i].sameHash
	}
	earlier := r.table[i].referent
	if earlier == Nil {
		r.strings.byHash[hash] = r.add(reference{strength: interned, referent: s, hash: hash, sameHash: r.strings.byHash[hash]})
	}
	r.lock.Unlock()
	if earlier == Nil {
		return s
	}
	return m.keepAlive(earlier)
}

func (r *references) forgetString(i entryIndex) {
	entry := &r.table[i]
	first := r.strings.byHash[entry.hash]
	link := &first
	for *link != i {
		link = &r.table[*link].sameHash
	}
	if *link = entry.sameHash; first == 0 {
		delete(r.strings.byHash, entry.hash)
	} else {
		r.strings.byHash[entry.hash] = first
	}
}

// Constant returns a string literal: an interned string that a constant root holds
// as long as the world lasts. It is a safepoint.
func (m *Mutator) Constant(text string) Ref {
	r := &m.world.references
	r.lock.Lock()
	known := r.strings.constants[text]
	r.lock.Unlock()
	if known != nil {
		return known.Get()
	}
	s := m.Intern(m.NewString(text))
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.strings.constants[text] == nil {
		r.strings.constants[text] = m.NewHandle(ConstantRoot, s)
	}
	return s
}
