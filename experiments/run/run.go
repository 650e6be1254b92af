package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/metrics"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/mutator/workload"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Run is a heap, a collector and a workload that are ready to start.
type Run struct {
	Plan
	World     *mutator.World
	collector mutator.Collector
	program   workload.Program
	events    bytes.Buffer
}

// Outcome is what happened.
type Outcome struct {
	// Results has one run, whatever its status.
	Results *results.Set
	// Events is the event log, as JSON lines.
	Events []byte
	// Err is nil if the status is ok.
	Err error
}

// Once resolves, prepares and executes a run. Its error is one of set-up; one of the run itself is in the Outcome.
func Once(ctx context.Context, known catalogue.Catalogue, config Config) (Outcome, error) {
	plan, err := config.Resolve(known)
	if err != nil {
		return Outcome{}, err
	}
	r, err := New(plan)
	if err != nil {
		return Outcome{}, err
	}
	return r.Execute(ctx), r.Close()
}

// New maps and touches the heap, and makes the collector and the workload.
func New(plan Plan) (*Run, error) { return newRun(plan, region.NewArena) }

// Check returns what New would refuse on a machine with enough memory.
func (p Plan) Check() error {
	r, err := newRun(p, region.NewLazyArena)
	if err != nil {
		return err
	}
	return r.Close()
}

func newRun(plan Plan, newArena func(region.Bytes) (*region.Arena, error)) (*Run, error) {
	options, err := option.NewSet(plan.accepted(), plan.Options)
	if err != nil {
		return nil, err
	}
	if err := plan.Collector.CheckFault(plan.Fault, options); err != nil {
		return nil, err
	}
	arena, err := newArena(plan.Heap)
	if err != nil {
		return nil, err
	}
	r, machine := &Run{Plan: plan}, plan.machine()
	r.World = mutator.NewWorld(mutator.Config{
		Machine: machine, Arena: arena, Options: options, Mutators: plan.Params.Mutators, Fault: plan.Fault, Log: r.newLog(machine),
	})
	if plan.Verify == VerifyPauses {
		verify.Install(r.World)
	}
	if r.collector, err = plan.Collector.New(r.World); err == nil {
		r.program, err = plan.Workload.New(r.World, plan.Params)
	}
	if err == nil {
		err = options.Unread()
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close unmaps the heap.
func (r *Run) Close() error { return r.World.Arena.Close() }

func (p Plan) machine() *sched.Machine {
	if p.SimCores == 0 {
		return sched.Real()
	}
	costs := sched.DefaultCosts()
	if p.Costs != nil {
		costs = *p.Costs
	}
	return sched.Simulated(sched.Simulation{Cores: p.SimCores, Seed: p.Params.Seed, Costs: costs})
}

// runClock stamps events with the run's own time.
type runClock struct {
	zapcore.Clock
	machine *sched.Machine
}

func (c runClock) Now() time.Time { return time.Unix(0, int64(c.machine.Now())) }

// newLog returns a logger that writes to memory.
func (r *Run) newLog(machine *sched.Machine) *zap.Logger {
	milliseconds := func(d time.Duration, out zapcore.PrimitiveArrayEncoder) { out.AppendFloat64(float64(d) / 1e6) }
	encoder := zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		TimeKey: "time_ms", MessageKey: "event", EncodeDuration: milliseconds,
		EncodeTime: func(t time.Time, out zapcore.PrimitiveArrayEncoder) { milliseconds(time.Duration(t.UnixNano()), out) },
	})
	core := zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(&r.events)), zap.InfoLevel)
	return zap.New(core, zap.WithClock(runClock{zapcore.DefaultClock, machine})).With(zap.String("clock", string(r.clock())))
}

func hostCycles() int64 {
	sample := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// Execute runs the workload, once. If ctx ends first, the outcome has what was measured until then.
func (r *Run) Execute(ctx context.Context) Outcome {
	defer context.AfterFunc(ctx, func() { r.World.Machine.Halt(ctx.Err()) })()
	var checksum uint64
	cycles := hostCycles()
	err := r.World.Run(r.collector, func(m *mutator.Mutator) { checksum = r.program.Run(m, r.Params) })
	cycles = hostCycles() - cycles

	status, err := Diagnose(r.World, err)
	set := r.results(status)
	row := &set.Runs[0]
	row.Checksum = results.KnownIf(results.Checksum(checksum), err == nil)
	row.HostGCCycles = results.KnownIf(cycles, r.SimCores == 0)
	if err != nil {
		row.Error = fmt.Sprint(err)
	}
	return Outcome{set, r.events.Bytes(), err}
}
