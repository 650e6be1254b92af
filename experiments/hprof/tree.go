package hprof

// Tree holds a shortest path from a root to each object that has one.
type Tree struct {
	reached, shared marks
	parents         []parent
}

type parent struct {
	holder Object
	slot   uint32
}

// Reaches reports whether the roots reach o.
func (t *Tree) Reaches(o Object) bool { return t.reached.has(o) }

// Shared reports whether o is a root, or the target of several reachable references.
func (t *Tree) Shared(o Object) bool { return t.shared.has(o) }

// Parent returns the last step of the path to o. The holder of a root is Null.
func (t *Tree) Parent(o Object) (holder Object, slot int) {
	return t.parents[o].holder, int(t.parents[o].slot)
}

// marks has a bit for each object.
type marks []uint64

func (m marks) has(o Object) bool { return m[o/64]>>(o%64)&1 != 0 }
func (m marks) set(o Object)      { m[o/64] |= 1 << (o % 64) }

// search goes breadth first from the roots. It calls visit before it scans each
// object, with the numbers of objects scanned and found so far.
func (g *Graph) search(visit func(scanned, found int)) *Tree {
	t := &Tree{make(marks, g.Len()/64+1), make(marks, g.Len()/64+1), make([]parent, g.Len())}
	queue := append(make([]Object, 0, g.Len()), g.Roots...)
	for _, root := range queue {
		t.reached.set(root)
		t.shared.set(root)
		t.parents[root].holder = Null
	}
	var batch [64]object // fetched together, so that their cache misses overlap
	for scanned := 0; scanned < len(queue); {
		n := min(len(batch), len(queue)-scanned)
		for i := range n {
			batch[i] = g.objects.at(int(queue[scanned+i]))
		}
		for _, from := range batch[:n] {
			visit(scanned, len(queue))
			for slot, to := range g.edgesOf(from) {
				if t.reached.has(to) {
					t.shared.set(to)
					continue
				}
				t.reached.set(to)
				t.parents[to] = parent{queue[scanned], uint32(slot)}
				queue = append(queue, to)
			}
			scanned++
		}
	}
	return t
}
