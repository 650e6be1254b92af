package immix

import (
	"slices"
	"testing"

	"github.com/gcrig/gcrig/region"
)

func TestNextHole(t *testing.T) {
	for _, c := range []struct{ lines, exact, conservative string }{
		{"....", "____", "____"},
		{"####", "####", "####"},
		{"..#...", "__#___", "__#.__"},
		{"#.#..#", "#_#__#", "#.#._#"},
		{".#.", "_#_", "_#."},
	} {
		marks := make([]byte, len(c.lines))
		for i := range marks {
			if c.lines[i] == '#' {
				marks[i] = 1
			}
		}
		for conservative, want := range map[bool]string{false: c.exact, true: c.conservative} {
			got := []byte(c.lines)
			for start, end := nextHole(marks, 0, conservative); start < end; start, end = nextHole(marks, end, conservative) {
				copy(got[start:end], "______")
			}
			if string(got) != want {
				t.Errorf("%s, conservative %v: the holes are %s, want %s", c.lines, conservative, got, want)
			}
		}
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		order string
		room  region.Words
		want  []int
	}{
		{mostHoles, 0, nil},
		{mostHoles, 400, []int{2}},    // Block 1 would take its own holes out of the room.
		{mostHoles, 800, []int{2, 1}}, // An eighth is not counted on.
		{mostHoles, 900, []int{2, 1, 0}},
		{leastLive, 400, []int{0, 2}},
	} {
		blocks := []candidate{{index: 0, holes: 1, live: 50}, {index: 1, holes: 9, live: 300, open: 200}, {index: 2, holes: 9, live: 200}}
		var got []int
		for _, b := range choose(blocks, c.order, c.room) {
			got = append(got, b.index)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s with room for %d: chose %v, want %v", c.order, c.room, got, c.want)
		}
	}
}

func TestHeadroomFor(t *testing.T) {
	for _, c := range []struct{ room, trapped, want region.Words }{
		{room: 600, trapped: 400, want: 0}, // Mutators have enough.
		{room: 150, trapped: 0, want: 0},
		{room: 150, trapped: 300, want: 75},
		{room: 60, trapped: 300, want: 40},
	} {
		if got := headroomFor(c.room, c.trapped, 100); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
