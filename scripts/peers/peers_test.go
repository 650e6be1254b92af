package main

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAdjust(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		workload   string
		settings   settings
		from, want parameters
	}{
		{"cache", settings{sizeFactor: 1, mutators: 2}, parameters{1, 300, 4000, 192 * mib, 1}, parameters{2, 300, 4000, 384 * mib, 1}},
		{"graph", settings{sizeFactor: 1, mutators: 2}, parameters{1, 300, 4000, 192 * mib, 1}, parameters{2, 300, 4000, 192 * mib, 1}},
		{"queue", settings{sizeFactor: 0.7}, parameters{1, 300, 4000, 192 * mib, 1}, parameters{1, 210, 2800, 134 * mib, 1}},
		{"trees", settings{sizeFactor: 10}, parameters{1, 20, 1, 192 * mib, 1}, parameters{1, 23, 1, 1536 * mib, 1}},
	} {
		if got := c.settings.adjust(c.workload, c.from); got != c.want {
			t.Errorf("%s: got %+v, want %+v", c.workload, got, c.want)
		}
	}
}

func TestLargerObjectsGetALargerHeap(t *testing.T) {
	s := settings{scale: "standard"}
	for collector, want := range map[string]string{"g1": "-Xmx201326592", "cms": "-Xmx289406976", "zgc": "-Xmx295698432"} {
		if got := s.jvmOptions(collector, "splay", 192<<20); !slices.Contains(got, want) {
			t.Errorf("%s: %v lacks %s", collector, got, want)
		}
	}
}

func benchOf(t *testing.T, samples map[contender][]sample, args ...string) *bench {
	s, err := parseSettings(append(args, "--collectors=g1", "--workloads=trees,cache", "--jdk25=a", "--jdk11=b"))
	if err != nil {
		t.Fatal(err)
	}
	return &bench{settings: s, samples: samples}
}

func TestReport(t *testing.T) {
	run := func(wall time.Duration, pauses ...time.Duration) sample {
		for i := range pauses {
			pauses[i] *= time.Millisecond
		}
		return sample{wall: wall * time.Millisecond, pauses: pauses}
	}
	b := benchOf(t, map[contender][]sample{
		{gcrig, "g1", "trees"}:       {run(100, 5), run(900, 30), run(50, 4)},
		{hotSpot, "g1", "trees"}:     {run(400, 8, 12)},
		{gcrig, "g1", "cache"}:       {run(100)},
		{hotSpot, "g1", "cache"}:     {run(100, 1)},
		{hotSpot, "serial", "cache"}: {run(25, 1)},
	}, "--best", "-XX:MaxGCPauseMillis=10")
	var out strings.Builder
	if err := b.report(&out); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"trees 5.0/20.0 0.25 100/400 0.25 1/2", "66.7/50.0 30.0/12.0", "geomean 0.25 (1 of 2) 0.50", "cache g1/serial 100/25 4.00 geomean 1.00",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestDifferentWorkIsAFault(t *testing.T) {
	for _, c := range []struct {
		collector string
		theirs    sample
		faults    int
	}{
		{"g1", sample{checksum: 7, allocated: 1005}, 0},
		{"g1", sample{checksum: 8, allocated: 1000}, 1},
		{"g1", sample{checksum: 7, allocated: 1020}, 1},
		{"cms", sample{checksum: 7, allocated: 1500}, 0},
	} {
		b := benchOf(t, map[contender][]sample{
			{gcrig, "g1", "trees"}:          {{checksum: 7, allocated: 1000}},
			{hotSpot, c.collector, "trees"}: {c.theirs},
		}, "--best")
		if b.checkWork("trees"); len(b.faults) != c.faults {
			t.Errorf("%+v: faults %q", c, b.faults)
		}
	}
}
