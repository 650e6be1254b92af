package verify_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/gcrig/gcrig/collector/kit/litmus"
	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/collector/nogc"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
)

// chain is root -> A -> array -> B, where B refers to a byte array, and another root holds Other.
type chain struct {
	*litmus.Scene
	region.Memory
	check                     mutator.Checker
	a, array, b, bytes, other region.Ref
}

func newChain(s *litmus.Scene) *chain {
	c := &chain{Scene: s, Memory: s.World().Arena.Memory, check: s.World().Check}
	c.a, c.array, c.b, c.bytes, c.other = s.New(s.Node), s.NewRefs(4), s.New(s.Node), s.NewBytes(13), s.New(s.Node)
	s.Push(c.a)
	s.NewHandle(mutator.StaticRoot, c.other)
	s.Store(c.a, 1, c.array)
	s.StoreAt(c.array, 3, c.b)
	s.Store(c.b, 0, c.bytes)
	return c
}

// collect runs corrupt as a collection, under a collector that otherwise moves nothing.
func collect(build func(*chain), corrupt func(*chain)) (c *chain, err error) {
	err = litmus.Setup{Collector: nogc.Spec}.Run(func(s *litmus.Scene) {
		if c = newChain(s); build != nil {
			build(c)
		}
		s.Pause(func() { s.World().Collection(mutator.Full, mutator.SystemGC, func(*mutator.Collection) { corrupt(c) }) })
	})
	return c, err
}

var address = regexp.MustCompile(`@0x[0-9a-f]+`)

func TestEachCorruptionIsNamedWithItsObjectAndPath(t *testing.T) {
	const (
		toArray = "root 0 of mutator 0 -> Node[1] -> Object[]"
		toB     = toArray + "[3] -> Node"
		toBytes = toB + "[0] -> byte[]"
	)
	array, b, bytes := func(c *chain) region.Ref { return c.array }, func(c *chain) region.Ref { return c.b }, func(c *chain) region.Ref { return c.bytes }
	for _, want := range []struct {
		name, invariant, detail, path string
		object                        func(*chain) region.Ref
		corrupt                       func(*chain)
	}{
		{"freed", verify.ValidReferences, "in slot 3 to , which has been freed", toArray, array, func(c *chain) { c.check.Freed(c.b.Extent(3)) }},
		{"filled", verify.ValidReferences, "has been freed", toArray, array, func(c *chain) { c.Fill(c.b.Extent(3)) }},
		{"forwarded", verify.ValidReferences, "has moved", toArray, array, func(c *chain) { c.SetHeader(c.b, c.Header(c.b).ForwardedTo(c.other)) }},
		{"interior", verify.ValidReferences, "is not the start of an object", toB, b, func(c *chain) { c.SetSlot(c.b.Field(1), (c.other + 1).Slot()) }},
		{"wild", verify.ValidReferences, "is outside the heap", toB, b, func(c *chain) { c.SetSlot(c.b.Field(1), 1<<30) }},
		{"overlong", verify.ValidReferences, "runs past the end", toB, b, func(c *chain) { c.Format(c.bytes, c.Shape(c.bytes), 1<<30) }},
		{"long changed", verify.GraphPreserved, "has other contents", toB, b, func(c *chain) { c.SetLong(c.b, c.Node.Long(0), 1) }},
		{"first byte changed", verify.GraphPreserved, "has other contents", toBytes, bytes, func(c *chain) { c.Bytes(c.bytes)[0]++ }},
		{"last byte changed", verify.GraphPreserved, "has other contents", toBytes, bytes, func(c *chain) { c.Bytes(c.bytes)[12]++ }},
		{"length changed", verify.GraphPreserved, "has other contents", toBytes, bytes, func(c *chain) { c.Format(c.bytes, c.Shape(c.bytes), 14) }},
		{"edge lost", verify.GraphPreserved, "refers to other objects", toArray, array, func(c *chain) { c.SetSlot(c.array.Element(3), 0) }},
		{"edge bent", verify.GraphPreserved, "refers to other objects", toArray, array, func(c *chain) { c.SetSlot(c.array.Element(3), c.other.Slot()) }},
		{"unmarked", verify.MarkingComplete, "is reachable and not marked", toB, b, func(c *chain) { c.check.Marked(func(r region.Ref) bool { return r != c.b }) }},
		{"collector's own", "no edge leads to B", "refers in slot 3 to Node", toArray, array, func(c *chain) {
			c.check.Require("no edge leads to B", func(e mutator.Edge) bool {
				return e != mutator.Edge{Holder: c.array, Slot: c.array.Element(3), Target: c.b}
			})
		}},
	} {
		t.Run(want.name, func(t *testing.T) {
			c, err := collect(nil, want.corrupt)
			got, ok := errors.AsType[*verify.Failure](err)
			if !ok {
				t.Fatalf("got %v", err)
			}
			text := regexp.MustCompile(regexp.QuoteMeta(want.invariant) + ".*" + regexp.QuoteMeta(want.detail) + ".*; path: " + regexp.QuoteMeta(want.path) + "$")
			if got.Invariant != want.invariant || got.Object != want.object(c) || !text.MatchString(address.ReplaceAllString(got.Error(), "")) {
				t.Errorf("got %v at %v, want %v at %v", got, got.Object, text, want.object(c))
			}
		})
	}
}

func TestMovingAnObjectOrFreeingGarbageIsNoFailure(t *testing.T) {
	var spare, garbage region.Ref
	_, err := collect(func(c *chain) { spare, garbage = c.New(c.Node), c.New(c.Node) }, func(c *chain) {
		c.World().Arena.Copy(spare, c.b, 3)
		c.SetHeader(spare, c.Shape(spare).Header(7)) // An age is the collector's own.
		c.SetSlot(c.array.Element(3), spare.Slot())
		c.check.Freed(c.b.Extent(3))
		c.check.Freed(garbage.Extent(3))
		c.check.Marked(func(r region.Ref) bool { return r != garbage })
	})
	if err != nil {
		t.Error(err)
	}
}

func TestPathsFromOtherRootsAndLongOnes(t *testing.T) {
	var last region.Ref
	for path, build := range map[string]func(*chain){
		"static root 0 -> Node": func(c *chain) { last = c.other },
		"the reference table -> Node": func(c *chain) {
			last = c.New(c.Node)
			c.Push(c.NewReference(mutator.Weak, last, nil))
		},
		"static root 0 -> Node[0] -> Node[0] -> Node[0] -> Node[0] -> (92 more) -> Node[0] -> Node[0] -> Node[0] -> Node[0] -> Node": func(c *chain) {
			last = c.other
			for range 100 {
				next := c.New(c.Node)
				c.Store(last, 0, next)
				last = next
			}
		},
	} {
		_, err := collect(build, func(c *chain) { c.check.Marked(func(r region.Ref) bool { return r != last }) })
		if got, ok := errors.AsType[*verify.Failure](err); !ok || address.ReplaceAllString(got.Path, "") != path {
			t.Errorf("got %v, want the path %s", err, path)
		}
	}
}
