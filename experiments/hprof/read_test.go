package hprof

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// dump builds a heap dump.
type dump struct {
	idBytes int
	records []byte
	heap    []byte
}

func u2(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }
func u4(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func (d *dump) ids(ids ...int) (b []byte) {
	for _, id := range ids {
		b = append(b, binary.BigEndian.AppendUint64(nil, uint64(id))[8-d.idBytes:]...)
	}
	return b
}

func record(tag byte, body ...[]byte) []byte {
	joined := slices.Concat(body...)
	return slices.Concat([]byte{tag}, u4(0), u4(len(joined)), joined)
}

func (d *dump) entry(tag byte, self int, body ...[]byte) {
	d.heap = append(d.heap, slices.Concat([]byte{tag}, d.ids(self), u4(0), slices.Concat(body...))...)
}

const typeRef, typeInt = 2, 10

// class adds a class with one static reference, and fields of the given types.
func (d *dump) class(self, super int, name string, static int, fields ...byte) {
	d.records = slices.Concat(d.records, record(tagString, d.ids(self+1), []byte(name)), record(tagLoadClass, u4(1), d.ids(self), u4(0), d.ids(self+1)))
	body := slices.Concat(d.ids(super, 0, 0, 0, 0, 0), u4(0), u2(0), u2(1), d.ids(0), []byte{typeRef}, d.ids(static), u2(len(fields)))
	for _, field := range fields {
		body = append(append(body, d.ids(0)...), field)
	}
	d.entry(entryClass, self, body)
}

func (d *dump) instance(self, class int, fields ...[]byte) {
	body := slices.Concat(fields...)
	d.entry(entryInstance, self, d.ids(class), u4(len(body)), body)
}

func (d *dump) bytes() []byte {
	return slices.Concat([]byte("JAVA PROFILE 1.0.2\x00"), u4(d.idBytes), u4(0), u4(0), d.records, record(tagHeapSegment, d.heap), record(tagHeapEnd))
}

// sample is a root 800, which holds an array 816 of itself, nothing and a missing
// object, and bytes 824; a static field, which holds 808; and garbage 832.
func sample(idBytes int) *dump {
	d := &dump{idBytes: idBytes}
	d.instance(800, 16, u4(7), d.ids(816), d.ids(824)) // before its class
	d.class(8, 0, "app/Base", 808, typeRef)
	d.class(16, 8, "app/Derived", 0, typeInt, typeRef)
	d.class(24, 0, "[Lapp/Base;", 0)
	d.instance(808, 8, d.ids(0))
	d.entry(entryRefArray, 816, u4(3), d.ids(24, 800, 0, 999))
	d.entry(entryDataArray, 824, u4(6), []byte{8}, []byte("secret"))
	d.instance(832, 8, d.ids(800))
	d.heap = slices.Concat(d.heap, []byte{rootJavaFrame}, d.ids(800), u4(1), u4(2))
	return d
}

func mustRead(t testing.TB, data []byte) *Graph {
	t.Helper()
	g, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestRead(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(sample(8).bytes()); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	for _, data := range [][]byte{sample(4).bytes(), sample(8).bytes(), packed.Bytes()} {
		g := mustRead(t, data)
		want := []ClassCount{{"java.lang.Class", 3, 96}, {"app.Base", 2, 32}, {"[B", 1, 24}, {"[Lapp.Base;", 1, 24}, {"app.Derived", 1, 24}}
		if got := g.Histogram(); !slices.Equal(got, want) {
			t.Errorf("histogram %v", got)
		}
		const array, data, root = 4, 5, 7 // in the order that they were completed
		if got := maps.Collect(g.Edges(root)); !maps.Equal(got, map[int]Object{0: array, 1: data}) {
			t.Errorf("the root's edges are %v", got)
		}
		if got := maps.Collect(g.Edges(array)); !maps.Equal(got, map[int]Object{0: root}) || g.Dangling != 1 {
			t.Errorf("the array's edges are %v, and %d dangle", got, g.Dangling)
		}
		paths, p := g.Trace()
		if holder, slot := paths.Parent(data); holder != root || slot != 1 || paths.Shared(data) || !paths.Shared(root) {
			t.Errorf("the bytes are in slot %d of object %d", slot, holder)
		}
		if p.Objects != 7 || p.Unreachable != 1 || p.Roots != 4 || p.References != 5 || p.Bytes != 184 || p.Depth != 2 {
			t.Errorf("profile %+v", p)
		}
	}
}

// tree has the given objects, each with fanOut children, below a class.
func tree(objects, fanOut int) []byte {
	d := &dump{idBytes: 8}
	const first = 100
	d.class(8, 0, "Node", 8*first, bytes.Repeat([]byte{typeRef}, fanOut)...)
	for i := range objects {
		children := make([]int, fanOut)
		for j := range children {
			if child := i*fanOut + j + 1; child < objects {
				children[j] = 8 * (first + child)
			}
		}
		d.instance(8*(first+i), 8, d.ids(children...))
	}
	return d.bytes()
}

func TestProfileTellsAListFromATree(t *testing.T) {
	_, list := mustRead(t, tree(1023, 1)).Trace()
	_, bushy := mustRead(t, tree(1023, 2)).Trace()
	if list.Depth != 1024 || list.Tracing[len(list.Tracing)-1].Speedup != 1 {
		t.Errorf("list: %+v", list)
	}
	// The class and the top node take a step each; the rest go two at a time, or a level at a time.
	if bushy.Depth != 11 || bushy.Tracing[0] != (Speedup{2, 1024. / 513}) || bushy.Tracing[len(bushy.Tracing)-1].Speedup != 1024./11 {
		t.Errorf("tree: %+v", bushy)
	}
	if !reflect.DeepEqual(bushy.FanOut, []Bucket{{0, 512}, {1, 1}, {2, 511}}) || !reflect.DeepEqual(bushy.Sizes, []Bucket{{16, 1023}, {32, 1}}) {
		t.Errorf("tree: fan-out %v, sizes %v", bushy.FanOut, bushy.Sizes)
	}
}

func TestCutOffAnywhere(t *testing.T) {
	data := sample(8).bytes()
	for end := len("JAVA PROFILE 1.0.2\x00"); end < len(data); end += 3 {
		_, err := Read(bytes.NewReader(data[:end]))
		if bad, ok := errors.AsType[*FormatError](err); !ok || bad.Offset != int64(end) || !strings.Contains(bad.Reason, "cut off") {
			t.Fatalf("cut at %d: %v", end, err)
		}
	}
}

func TestBadDumps(t *testing.T) {
	with := func(add func(*dump)) []byte {
		d := sample(8)
		add(d)
		return d.bytes()
	}
	lyingRecord := func(add func(*dump)) []byte {
		d := &dump{idBytes: 8}
		add(d)
		data := d.bytes()
		copy(data[len(data)-len(record(tagHeapEnd))-len(d.heap)-4:], u4(1<<32-1))
		return data
	}
	for want, data := range map[string][]byte{
		"not a HotSpot heap dump":     []byte("PK\x03\x04"),
		"unknown kind of heap entry":  with(func(d *dump) { d.heap = append(d.heap, 0x77) }),
		"lacks class":                 with(func(d *dump) { d.instance(900, 48) }),
		"its class declares 8":        with(func(d *dump) { d.instance(900, 8) }),
		"more than 256 superclasses":  with(func(d *dump) { d.class(48, 48, "Loop", 0); d.instance(900, 48) }),
		"do not fit in a record":      with(func(d *dump) { d.entry(entryDataArray, 900, u4(1<<31), []byte{8}) }),
		"at offset 74: the dump is c": lyingRecord(func(d *dump) { d.entry(entryRefArray, 900, u4(1<<28), d.ids(24)) }),
		"the dump is cut off":         lyingRecord(func(d *dump) { d.entry(entryInstance, 900, d.ids(48), u4(1<<31)) }),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(bytes.NewReader(data))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || allocated > 4<<20 {
			t.Errorf("want %q, got %v after allocating %d bytes", want, err, allocated)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(4).bytes())
	f.Add(sample(8).bytes())
	f.Add(tree(5, 2))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		counted := 0
		for _, row := range g.Histogram() {
			counted += row.Instances
		}
		if _, p := g.Trace(); p.Objects+p.Unreachable != counted {
			t.Errorf("the histogram has %d objects, the profile %+v", counted, p)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	data := tree(1<<21, 2)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		mustRead(b, data)
	}
}
