package litmus_test

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/collector/serial"
	"github.com/gcrig/gcrig/mutator"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// elements reads and writes one class of array as small numbers.
type elements struct {
	allocate func(*mutator.Mutator, int) mutator.Ref
	get      func(array mutator.Ref, i int) int
	set      func(array mutator.Ref, i, value int)
}

const values = 7

func elementsOf(s *litmus.Scene, class string) elements {
	switch class {
	case "byte[]":
		return elements{(*mutator.Mutator).NewBytes,
			func(a mutator.Ref, i int) int { return int(s.Bytes(a)[i]) }, func(a mutator.Ref, i, v int) { s.Bytes(a)[i] = byte(v) }}
	case "long[]":
		return elements{(*mutator.Mutator).NewLongs,
			func(a mutator.Ref, i int) int { return int(s.Longs(a)[i]) }, func(a mutator.Ref, i, v int) { s.Longs(a)[i] = int64(v) }}
	}
	var objects [values]mutator.Root
	for length := range objects {
		objects[length] = s.Push(s.NewBytes(length))
	}
	return elements{(*mutator.Mutator).NewRefs,
		func(a mutator.Ref, i int) int { return s.Len(s.LoadAt(a, i)) }, func(a mutator.Ref, i, v int) { s.StoreAt(a, i, objects[v].Get()) }}
}

// A collection moves the arrays at the first poll between chunks.
func TestCopyAndCloneActAsOnSlicesAcrossChunks(t *testing.T) {
	const chunk = 4096
	rapid.Check(t, func(t *rapid.T) {
		class, within := rapid.SampledFrom([]string{"byte[]", "long[]", "Object[]"}).Draw(t, "class"), rapid.Bool().Draw(t, "within one array")
		n := max(0, chunk*rapid.IntRange(0, 2).Draw(t, "chunks")+rapid.IntRange(-2, 2).Draw(t, "odd"))
		from, to := rapid.IntRange(0, 20).Draw(t, "from"), rapid.IntRange(0, 20).Draw(t, "to")
		want := make([]int, n+max(from, to))
		err := litmus.Setup{Collector: serial.Spec, Heap: 4 << 20, Options: options{"SurvivorRatio": "2"}}.Run(func(s *litmus.Scene) {
			e := elementsOf(s, class)
			source := s.Push(e.allocate(s.Mutator, len(want)))
			for i := range want {
				want[i] = (i + i/chunk) % values
				e.set(source.Get(), i, want[i])
			}
			target := source
			if !within {
				target = s.Push(s.Clone(source.Get()))
			}
			collecting := s.StartCycle()
			s.Settle()
			s.Copy(target, to, source, from, n)
			s.Expect(n <= chunk || s.World().PauseCount() == 1, "a pause between chunks")
			s.Join(collecting)

			copy(want[to:], want[from:from+n])
			got := make([]int, s.Len(target.Get()))
			for i := range got {
				got[i] = e.get(target.Get(), i)
			}
			s.Expect(slices.Equal(got, want), "what copy gives")
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}
