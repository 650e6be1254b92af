package heapdump

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gcrig/gcrig/experiments/hprof"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/workload"
)

func words(values ...int) (b []byte) {
	for _, v := range values {
		b = binary.BigEndian.AppendUint32(b, uint32(v))
	}
	return b
}

// RandomDump writes a dump with 4-byte ids: a tree with some further edges, of
// small instances, instances too large for the arena's classes, and both kinds of array.
func RandomDump(t *testing.T, objects int) string {
	const small, large, array, first = 1, 2, 3, 10 // ids
	const smallRefs, largeRefs, refType, intType, byteType = 3, 300, 2, 10, 8
	rng := rand.New(rand.NewPCG(1, 2))
	var heap []byte
	for self, refs := range []int{small: smallRefs, large: largeRefs, array: 0} {
		heap = slices.Concat(heap, []byte{0x20}, words(self, 0, 0, 0, 0, 0, 0, 0, 0, 0), words(refs + 1)[2:],
			slices.Repeat(append(words(0), refType), refs), words(0), []byte{intType})
	}
	heap = append(append(heap, 0xff), words(first)...)
	next := 1 // the first object that nothing refers to yet
	targets := func(n int) (b []byte) {
		for i := range n {
			target := 0
			if i < 2 && next < objects-100 { // The rest is mostly garbage.
				target, next = first+next, next+1
			} else if rng.IntN(n*2) == 0 {
				target = first + rng.IntN(objects)
			}
			b = append(b, words(target)...)
		}
		return b
	}
	for i := range objects {
		var entry []byte
		switch length := rng.IntN(40); {
		case i%100 == 50:
			entry = slices.Concat([]byte{0x21}, words(first+i, 0, large, 4*largeRefs+4), targets(largeRefs), words(0))
		case i%5 == 3:
			entry = slices.Concat([]byte{0x22}, words(first+i, 0, length, array), targets(length))
		case i%5 == 4:
			entry = slices.Concat([]byte{0x23}, words(first+i, 0, length), []byte{byteType}, make([]byte, length))
		default:
			entry = slices.Concat([]byte{0x21}, words(first+i, 0, small, 4*smallRefs+4), targets(smallRefs), words(0))
		}
		heap = append(heap, entry...)
	}
	path := filepath.Join(t.TempDir(), "app.hprof")
	if err := os.WriteFile(path, slices.Concat([]byte("JAVA PROFILE 1.0.1\x00"), words(4, 0, 0), []byte{0x0c}, words(0, len(heap)), heap), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Checked returns the workload on the dump at path, and checks at its end that the
// arena holds the dump's graph.
func Checked(t *testing.T, path string) workload.Spec {
	d, err := load(path)
	if err != nil {
		t.Fatal(err)
	}
	spec := Spec
	spec.Open, spec.Small.Mutators = nil, 1
	spec.New = func(w *mutator.World, params workload.Params) (workload.Program, error) {
		p, err := d.newProgram(w, params)
		return workload.Program{Setup: func(m *mutator.Mutator) {
			workload.Program{Setup: p.build, Body: p.serve}.Run(m, params)
			p.compare(t, m)
		}, Body: func(*mutator.Mutator, int, *workload.Rng) int64 { return 0 }}, err
	}
	return spec
}

// compare walks the dump and the arena together. It passes no safepoint.
func (p *program) compare(t *testing.T, m *mutator.Mutator) {
	found, taken := map[hprof.Object]mutator.Ref{}, map[mutator.Ref]bool{}
	var queue []hprof.Object
	meet := func(o hprof.Object, obj mutator.Ref) {
		if earlier, seen := found[o]; seen && earlier != obj || !seen && taken[obj] || obj == mutator.Nil {
			t.Errorf("object %d is missing, split or merged", o)
		} else if !seen {
			found[o], taken[obj], queue = obj, true, append(queue, o)
		}
	}
	for i, root := range p.graph.Roots {
		meet(root, p.roots[i].Get())
	}
	mem := m.World().Arena.Memory
	for i := 0; i < len(queue) && !t.Failed(); i++ {
		o := queue[i]
		size := mem.Shape(found[o]).Words()
		if shape := mem.Shape(found[o]); shape.IsArray() {
			size = shape.ArrayWords(m.Len(found[o]))
		}
		want := p.graph.Bytes(o)
		if class := p.graph.Classes[p.graph.ClassOf(o)]; class.Kind == hprof.Instance && want > 1016 && want == int64(8+4*class.Refs) {
			want += 8 // As an array it needs room for its length.
		}
		if int64(size.Bytes()) != want {
			t.Errorf("object %d has %d bytes, not %d", o, size.Bytes(), want)
		}
		for index, target := range p.graph.Edges(o) {
			meet(target, p.slotOf(o, index).load(m, found[o]))
		}
	}
	if len(found) != p.profile.Objects {
		t.Errorf("the arena has %d of %d objects", len(found), p.profile.Objects)
	}
}
