package region_test

import (
	"runtime"
	"testing"

	"github.com/gcrig/gcrig/region"
)

func newArena(t *testing.T, size region.Bytes) *region.Arena {
	t.Helper()
	a, err := region.NewLazyArena(size)
	if err != nil && runtime.GOOS == "windows" { // It commits all that it maps.
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := a.Close(); err != nil {
			t.Error(err)
		}
	})
	return a
}

func TestAWalkOverRubbishPanicsRatherThanSpins(t *testing.T) {
	a := newArena(t, region.MinHeap)
	for name, shape := range map[string]region.Shape{
		"no header":   0,
		"no size":     region.InstanceShape(region.FirstClass, 0, 1),
		"wraps round": region.ArrayShape(region.FirstClass, 3),
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause := recover(); cause != region.ErrUnwalkable { //nolint:errorlint // A panic's value.
					t.Errorf("got %v", cause)
				}
			}()
			a.Format(a.Start, shape, 1<<32-100)
			a.After(a.Start, shape)
		})
	}
}
