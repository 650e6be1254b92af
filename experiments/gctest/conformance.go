package gctest

import (
	"bytes"
	"slices"
	"testing"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
)

// Conformance checks a collector with its default options:
//
//   - under the verifier, the seven workloads give the checksums that a JVM gives;
//   - a simulated run repeats exactly;
//   - a heap that is too small ends in out of memory;
//   - unless the Spec says that it leaks, cycles, weak references, finalizers, class
//     unloading and recovery from out of memory go as they do in HotSpot.
func Conformance(t *testing.T, spec collector.Spec) {
	t.Helper()
	Checksums(t, spec, nil)
	s := newSubject(spec, nil)
	t.Run("repeats", s.repeats)
	t.Run("out-of-memory", s.runsOutOfMemory)
	if !s.leaks() {
		for _, p := range promises() {
			t.Run("scenario/"+p.scenario, func(t *testing.T) { s.keeps(t, p) })
		}
	}
}

// Checksums makes the first check of [Conformance] with other options, given by name.
func Checksums(t *testing.T, spec collector.Spec, options map[string]string) {
	t.Helper()
	s := newSubject(spec, options)
	for _, c := range jvmCases() {
		t.Run("checksum/"+c.workload, func(t *testing.T) { s.givesTheJVMsAnswer(t, c) })
	}
}

// subject is a collector under test with its options, and a catalogue that has it.
type subject struct {
	collector.Spec
	options map[string]string
	known   catalogue.Catalogue
}

func newSubject(spec collector.Spec, options map[string]string) subject {
	return subject{spec, options, catalogue.Catalogue{Collectors: []collector.Spec{spec}, Workloads: workload.Standard()}}
}

// leaks reports whether it may keep garbage for ever. Bad options are left for the run to refuse.
func (s subject) leaks() bool {
	options, err := option.NewSet(s.Accepted(), s.options)
	return err == nil && s.Leaks != nil && s.Leaks(options)
}

// jvmCase is a run of Workloads.java with 3 mutators and seed 7, and what JDK 25 printed for it.
type jvmCase struct {
	workload  string
	size      int
	ops       int64
	heap      region.Bytes
	checksum  results.Checksum
	allocated int64
}

func (c jvmCase) config(collector string) run.Config {
	return run.Config{Collector: collector, Workload: c.workload, Mutators: 3, Size: &c.size, Ops: &c.ops, Seed: new(uint64(7)), Heap: c.heap}
}

func jvmCases() []jvmCase {
	return []jvmCase{
		{"trees", 11, 3, 2 * region.MiB, 0x430202806abca41f, 18761784},
		{"topdown", 11, 3, 2 * region.MiB, 0x42e8eacd68b334d6, 7354016},
		{"cache", 1000, 10000, 2 * region.MiB, 0x5fbaca774c8056b6, 14395808},
		{"splay", 600, 10000, 2 * region.MiB, 0x59d2b3b462c61d03, 8657592},
		{"graph", 6000, 100000, 2 * region.MiB, 0xad20a0cccabc05b3, 8755296},
		{"queue", 5000, 100000, 2 * region.MiB, 0x2769a09ebe0db935, 7563568},
		{"fragment", 300, 20000, 48 * region.MiB, 0x797240c8f1269d1a, 35611792},
	}
}

func (s subject) givesTheJVMsAnswer(t *testing.T, c jvmCase) {
	config := c.config(s.Name)
	config.Options, config.Verify, config.GCThreads = s.options, run.VerifyPauses, 3
	if s.leaks() {
		config.Heap += 2 * region.Bytes(c.allocated)
	}
	outcome, row := once(t, s.known, config)
	if outcome.Err != nil {
		t.Fatalf("in a heap of %v: %v", config.Heap, outcome.Err)
	}
	if row.Checksum.Or(0) != c.checksum {
		t.Errorf("the checksum is %v, and the JVM's %v", row.Checksum, c.checksum)
	}
	if got := row.AllocatedBytes.Or(0); got < c.allocated*99/100 || got > c.allocated*101/100 {
		t.Errorf("it allocated %d bytes, and the JVM %d", got, c.allocated)
	}
}

func (s subject) repeats(t *testing.T) {
	config := jvmCases()[2].config(s.Name)
	config.SimCores = 4
	first, row := once(t, s.known, config)
	second, _ := once(t, s.known, config)
	if !slices.Equal(first.Results.Pauses, second.Results.Pauses) || !slices.Equal(first.Results.Phases, second.Results.Phases) ||
		!bytes.Equal(first.Events, second.Events) {
		t.Error("two simulated runs differ: look for global state, a map's order, or a clock or lock that is not from package sched")
	}
	if row.Clock != results.ClockSim || row.Wall.Or(0) == 0 {
		t.Errorf("the clock is %v, and the wall time %v", row.Clock, row.Wall)
	}
}

func (s subject) runsOutOfMemory(t *testing.T) {
	outcome, row := once(t, s.known, run.Config{Collector: s.Name, Workload: "splay", Heap: region.MiB})
	if row.Status != results.StatusOOM || row.Checksum.IsKnown() || row.AllocatedBytes.Or(0) == 0 {
		t.Errorf("status %v, checksum %v, allocated %v: %v", row.Status, row.Checksum, row.AllocatedBytes, outcome.Err)
	}
}
