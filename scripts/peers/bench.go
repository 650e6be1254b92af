package main

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/gclog"
	"github.com/gcrig/gcrig/experiments/results"
)

//go:embed Workloads.java
var workloadsJava []byte

type side string

const (
	gcrig   side = "gcrig"
	hotSpot side = "hotspot"
)

// contender is one side's collector on one workload.
type contender struct {
	side                side
	collector, workload string
}

func (c contender) String() string { return fmt.Sprintf("%s-%s-%s", c.workload, c.collector, c.side) }

// sample is one run. A pause leaves out the time to reach the safepoint, as HotSpot's log does.
type sample struct {
	checksum  results.Checksum
	allocated int64
	wall      time.Duration
	pauses    []time.Duration
	cpu       time.Duration // of the whole process
	peakRSS   int64
}

func (s *sample) pauseTotal() (total time.Duration) {
	for _, pause := range s.pauses {
		total += pause
	}
	return total
}

type bench struct {
	*settings
	dir     string
	samples map[contender][]sample
	failed  map[contender]bool
	faults  []string
}

// execute runs a command to its end. An error carries the last line that it printed.
func execute(ctx context.Context, dir, name string, args ...string) (output []byte, usage sample, err error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	if output, err = cmd.CombinedOutput(); err != nil {
		output = bytes.TrimSpace(output)
		return nil, usage, fmt.Errorf("%s: %w: %s", filepath.Base(name), err, output[bytes.LastIndexByte(output, '\n')+1:])
	}
	state := cmd.ProcessState
	return output, sample{cpu: state.UserTime() + state.SystemTime(), peakRSS: peakRSS(state)}, nil
}

func (b *bench) build(ctx context.Context) (err error) {
	for _, path := range []*string{&b.dir, &b.jdk25, &b.jdk11} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if b.gcrig == "" {
		b.gcrig = filepath.Join(b.dir, "gcrig.exe") // Only Windows minds the suffix.
		if _, _, err := execute(ctx, "", "go", "build", "-o", b.gcrig, "github.com/gcrig/gcrig/experiments/gcrig"); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(b.dir, "Workloads.java"), workloadsJava, 0o666); err != nil {
		return err
	}
	_, _, err = execute(ctx, b.dir, filepath.Join(b.jdk25, "bin", "javac"), "--release", "11", "Workloads.java")
	return err
}

// measure runs every contender once, each of gcrig's beside its namesake, and
// then repeats that, so that a drift in the machine's speed falls on both sides.
func (b *bench) measure(ctx context.Context, workload string) error {
	var given *parameters // nil until a run of gcrig has shown the case's own
	if b.mutators > 0 || b.sizeFactor != 1 {
		_, standard, err := b.runGcrig(ctx, contender{gcrig, b.collectors[0], workload}, "probe", nil)
		if err != nil {
			return fmt.Errorf("cannot learn the parameters of %s: %w", workload, err)
		}
		given = new(b.adjust(workload, standard))
	}
	for repeat := range b.repeats {
		for _, c := range b.contenders(workload) {
			if b.failed[c] || c.side == hotSpot && given == nil {
				continue
			}
			var s sample
			var err error
			if label := fmt.Sprint(repeat + 1); c.side == hotSpot {
				s, err = b.runJVM(ctx, c, label, *given)
			} else {
				var used parameters
				if s, used, err = b.runGcrig(ctx, c, label, given); err == nil {
					given = &used
				}
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if err != nil {
				b.failed[c], b.samples[c] = true, nil
				b.fault("%v: %v", c, err)
				continue
			}
			b.samples[c] = append(b.samples[c], s)
			fmt.Fprintf(os.Stderr, "%-28v wall %8.1f ms, pauses %8.1f ms\n", c, millis(s.wall), millis(s.pauseTotal()))
		}
	}
	return nil
}

func (b *bench) contenders(workload string) (all []contender) {
	for _, collector := range b.collectors {
		all = append(all, contender{gcrig, collector, workload})
		if slices.Contains(hotSpotCollectors, collector) {
			all = append(all, contender{hotSpot, collector, workload})
		}
	}
	for _, collector := range b.peers() {
		if !slices.Contains(b.collectors, collector) {
			all = append(all, contender{hotSpot, collector, workload})
		}
	}
	return all
}

func (b *bench) fault(format string, args ...any) {
	b.faults = append(b.faults, fmt.Sprintf(format, args...))
	fmt.Fprintln(os.Stderr, b.faults[len(b.faults)-1])
}

func (b *bench) runGcrig(ctx context.Context, c contender, label string, p *parameters) (sample, parameters, error) {
	out := filepath.Join(b.dir, c.String()+"-"+label)
	args := []string{"run", "--collector", c.collector, "--workload", c.workload, "--scale", b.scale, "--out", out}
	if p != nil {
		args = append(args, strings.Fields(fmt.Sprintf("--mutators %d --size %d --ops %d --heap %dk", p.mutators, p.size, p.ops, p.heap>>10))...)
	}
	if b.seed != "" {
		args = append(args, "--seed", b.seed)
	}
	if b.gcThreads > 0 {
		args = append(args, "--gc-threads", fmt.Sprint(b.gcThreads))
	}
	_, s, err := execute(ctx, "", b.gcrig, append(args, b.options...)...)
	if err != nil {
		return s, parameters{}, err
	}
	set, err := results.Read(out)
	if err != nil {
		return s, parameters{}, err
	}
	run := set.Runs[0]
	s.checksum, s.allocated, s.wall = run.Checksum.Or(0), run.AllocatedBytes.Or(0), run.Wall.Or(0)
	for _, pause := range set.Pauses {
		s.pauses = append(s.pauses, pause.Duration-pause.Safepoint.Or(0))
	}
	return s, parameters{run.Mutators.Or(0), run.Size.Or(0), run.Ops.Or(0), run.HeapBytes.Or(0), run.Seed.Or(0)}, nil
}

func (b *bench) runJVM(ctx context.Context, c contender, label string, p parameters) (sample, error) {
	home, tags, logFile := b.jdk25, "gc", c.String()+"-"+label+".log"
	switch c.collector {
	case "cms":
		home = b.jdk11
	case "zgc":
		tags = "gc,gc+phases" // Its pauses are not under gc alone.
	}
	args := append(b.jvmOptions(c.collector, c.workload, p.heap), "-Xlog:"+tags+":file="+logFile+"::filecount=0", "-cp", ".", "Workloads",
		c.workload, fmt.Sprint(p.mutators), fmt.Sprint(p.size), fmt.Sprint(p.ops), fmt.Sprint(int64(p.seed)))
	output, s, err := execute(ctx, b.dir, filepath.Join(home, "bin", "java"), args...)
	if err != nil {
		return s, err
	}
	var wallMS float64
	_, answer, _ := strings.Cut(string(output), "checksum=")
	if _, err := fmt.Sscanf(answer, "%x wall_ms=%f allocated_bytes=%d", &s.checksum, &wallMS, &s.allocated); err != nil {
		return s, fmt.Errorf("no result in %q: %w", output, err)
	}
	s.wall = time.Duration(wallMS * float64(time.Millisecond))
	log, err := gclog.Import(ctx, filepath.Join(b.dir, logFile))
	if err != nil {
		return s, err
	}
	for _, pause := range log.Pauses {
		s.pauses = append(s.pauses, pause.Duration)
	}
	return s, nil
}

// checkWork checks that all runs of a workload have one checksum, and that those
// whose objects have the same sizes allocated the same bytes, within 1%.
func (b *bench) checkWork(workload string) {
	var first *sample
	var firstBy contender
	for _, c := range b.contenders(workload) {
		for _, s := range b.samples[c] {
			if first == nil {
				first, firstBy = &s, c
			}
			if s.checksum != first.checksum {
				b.fault("%v: checksum %016x, but %v has %016x", c, uint64(s.checksum), firstBy, uint64(first.checksum))
				break
			}
			if (c.side == gcrig || sameLayout(c.collector)) && math.Abs(float64(s.allocated)/float64(first.allocated)-1) > 0.01 {
				b.fault("%v: allocated %d bytes, but %v allocated %d", c, s.allocated, firstBy, first.allocated)
				break
			}
		}
	}
}
