package hprof

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gcrig/gcrig/experiments/internal/gz"
)

// ReadFile reads the dump at path.
func ReadFile(path string) (*Graph, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Only read.
	g, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return g, nil
}

// Read reads a dump, which may be gzipped, in one pass. Memory grows with the
// bytes read, never with what a length field claims. Errors are of type
// *[FormatError].
func Read(dump io.Reader) (*Graph, error) {
	plain, err := gz.NewReader(dump)
	if err != nil {
		return nil, &FormatError{0, err.Error()}
	}
	r := &reader{
		decoder:    decoder{in: bufio.NewReaderSize(plain, bufferBytes), end: betweenRecords},
		graph:      &Graph{},
		strings:    map[id]string{},
		classNames: map[id]id{},
		classes:    map[id]*javaClass{},
		arrays:     map[arrayType]uint32{},
	}
	r.header()
	r.records()
	r.addEarlyInstances()
	if r.err != nil {
		return nil, r.err
	}
	r.nameClasses()
	r.link()
	return r.graph, nil
}

// reader builds a graph. Until link, objects refer to each other by id.
type reader struct {
	decoder
	graph   *Graph
	bytes   int64    // of all objects, in the arena
	ids     list[id] // by object
	targets list[id] // by edge
	roots   list[id]

	strings    map[id]string
	classNames map[id]id
	classes    map[id]*javaClass
	arrays     map[arrayType]uint32 // index in Graph.Classes
	early      []earlyInstance
}

func (r *reader) header() {
	const versionBytes = len("JAVA PROFILE 1.0.2\x00")
	version, err := r.in.Peek(versionBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failRead(0, err)
	}
	if v := string(version); v != "JAVA PROFILE 1.0.1\x00" && v != "JAVA PROFILE 1.0.2\x00" {
		r.failAt(0, `not a HotSpot heap dump, which starts with "JAVA PROFILE 1.0.2" (make one with jcmd PID GC.heap_dump FILE)`)
	}
	r.take(versionBytes)
	if r.idBytes = int(r.u4()); r.idBytes != 4 && r.idBytes != 8 {
		r.failAt(r.offset-4, "identifiers of %d bytes; they have 4 or 8", r.idBytes)
	}
	r.skip(8) // the time
}

// Tags of the records that matter here.
const (
	tagString      = 0x01
	tagLoadClass   = 0x02
	tagHeap        = 0x0c
	tagHeapSegment = 0x1c
	tagHeapEnd     = 0x2c
)

// records reads to the end of the first heap in the dump.
func (r *reader) records() {
	for r.err == nil {
		r.end = betweenRecords
		tag := r.u1()
		r.skip(4) // the time
		length := r.u4()
		r.end = r.offset + length
		switch tag {
		case tagString:
			if key := r.id(); r.end-r.offset <= math.MaxUint16 { // No class has a longer name.
				r.strings[key] = string(r.take(int(r.end - r.offset)))
			}
		case tagLoadClass:
			r.skip(4) // its serial number
			class := r.id()
			r.skip(4) // a stack trace
			r.classNames[class] = r.id()
		case tagHeap:
			r.heap()
			return
		case tagHeapSegment:
			r.heap()
		case tagHeapEnd:
			return
		}
		r.skip(r.end - r.offset)
	}
}

// link turns ids into object numbers.
func (r *reader) link() {
	g, index := r.graph, newIndex(&r.ids)
	g.edges = list[Object]{make([]*[chunkLen]Object, len(r.targets.chunks)), r.targets.len}
	var workers sync.WaitGroup // Look-ups mostly wait for memory, and take most of a load.
	var claimed, dangling atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := claimed.Add(1) - 1; i < int64(len(g.edges.chunks)); i = claimed.Add(1) - 1 {
				edges, missing := index.findAll(r.targets.chunks[i])
				g.edges.chunks[i] = edges
				dangling.Add(missing)
			}
		})
	}
	workers.Wait()
	g.Dangling = int(dangling.Load())
	for i := range r.roots.len {
		if root := *index.slot(r.roots.at(i)); root != Null {
			g.Roots = append(g.Roots, root)
		}
	}
	slices.Sort(g.Roots)
	g.Roots = slices.Compact(g.Roots)
}
