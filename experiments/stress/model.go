package stress

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// model is the object graph in plain Go, with identities of its own. It knows
// nothing of the arena. Mutators race, so it keeps each slot's history, and allows
// a load any value that was not overwritten for certain before the load began.
type model struct {
	mu      sync.Mutex // Never held across a call into the heap.
	objects []*object
	clock   int
}

type kind int

const (
	node   kind = iota // An instance with two references.
	array              // Of references.
	blob               // Of bytes.
	box                // Holds a reference object.
	plugin             // A box that holds an instance of a loaded class.
)

// object is nil for a nil reference.
type object struct {
	id        int
	kind      kind
	length    int // Of a blob.
	slots     []slot
	referent  *object      // Of a box.
	phantom   bool         // The box's reference is one.
	holders   atomic.Int32 // The registers, of all mutators, that hold it.
	finalizer atomic.Bool
	finalized atomic.Bool
}

func (o *object) String() string {
	if o == nil {
		return "nil"
	}
	return fmt.Sprintf("%s%d", [...]string{"node", "array", "blob", "ref", "plugin"}[o.kind], o.id)
}

type slot struct{ writes []*write }

// span is when an operation ran, by the model's clock.
type span struct{ begin, end int }

const unfinished = math.MaxInt

type write struct {
	*span
	value  *object
	source *slot // If not nil, the value was copied from here during the span.
}

func (m *model) add(k kind, slots int) *object {
	m.mu.Lock()
	defer m.mu.Unlock()
	o := &object{id: len(m.objects) + 1, kind: k, slots: make([]slot, slots)}
	m.objects = append(m.objects, o)
	return o
}

// find returns the object with an id, or nil.
func (m *model) find(id int64) *object {
	m.mu.Lock()
	defer m.mu.Unlock()
	if id < 1 || id > int64(len(m.objects)) {
		return nil
	}
	return m.objects[id-1]
}

// begin starts an operation, and lets it add its writes.
func (m *model) begin(writes func(*span)) *span {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clock++
	s := &span{m.clock, unfinished}
	if writes != nil {
		writes(s)
	}
	return s
}

func (m *model) end(s *span) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.clock++
	s.end = m.clock
}

func (m *model) beginWrite(to *slot, value *object) *span {
	return m.begin(func(s *span) { to.writes = append(to.writes, &write{span: s, value: value}) })
}

func (m *model) beginCopy(to, from []slot) *span {
	return m.begin(func(s *span) {
		for i := range to {
			to[i].writes = append(to[i].writes, &write{span: s, source: &from[i]})
		}
	})
}

// cancel takes back the write of a compare-and-swap that failed.
func (m *model) cancel(to *slot, s *span) {
	m.mu.Lock()
	defer m.mu.Unlock()
	to.writes = slices.DeleteFunc(to.writes, func(w *write) bool { return w.span == s })
}

// possible returns what an operation may have read from a slot.
func (m *model) possible(from *slot, during *span) []*object {
	m.mu.Lock()
	defer m.mu.Unlock()
	return from.appendPossible(nil, during, map[*write]bool{})
}

func (s *slot) appendPossible(values []*object, during *span, seen map[*write]bool) []*object {
	settled := 0 // When the latest write that ended before the read began.
	for _, w := range s.writes {
		if w.end < during.begin {
			settled = max(settled, w.begin)
		}
	}
	if settled == 0 {
		values = append(values, nil)
	}
	for _, w := range s.writes {
		switch {
		case w.span == during || w.begin > during.end || w.end < settled:
		case w.source == nil:
			values = append(values, w.value)
		case !seen[w]:
			seen[w] = true
			values = w.source.appendPossible(values, w.span, seen)
		}
	}
	return values
}
