package stress

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/mutator/option"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const (
	// stepsPerOp is about how many scheduling steps an operation leads to.
	stepsPerOp = 40
	// maxSteps is many times what a long program takes.
	maxSteps = 1_000_000
	// realLimit is how long a program may take on real threads before it counts as hung.
	realLimit = 20 * time.Second
	// leftOver is what may stay in use once everything is garbage, and finalRounds how many collections that may take.
	leftOver    = 256
	finalRounds = 12
)

// trial is one run of a program.
type trial struct {
	program
	classes
	world     *mutator.World
	leaks     bool
	model     model
	node, box *mutator.Class
	globals   *object // Its slots stand for the handles.
	handles   [globals]*mutator.Handle
	queue     *mutator.Queue

	events      atomic.Int64 // Collections and phases begun.
	points      atomic.Int64 // Passes of favoured points.
	happened    *sched.Signal
	resurrected atomic.Bool
	unfinalized atomic.Int64 // Objects whose finalizers have yet to run.
	story       *story       // Nil unless it is wanted.
	reached     map[string]bool
	err         error
}

// exploration varies how often threads change places: a few times, as PCT's bound
// likes, or many, and with or without favour for the named points.
func (p program) exploration() *sched.Exploration {
	rng := rand.New(rand.NewPCG(p.schedule, 2))
	steps := stepsPerOp * (len(p.ops) + 1)
	return &sched.Exploration{
		Depth: []int{2, 3, 5, 1 + steps/100, 1 + steps/20}[rng.IntN(5)], Steps: steps, MaxSteps: maxSteps,
		PointOdds: []int{0, 1, 2, 3, 4}[rng.IntN(5)],
	}
}

func (c Config) optionsOf(p program) (*option.Set, error) {
	values := metaspaceOptions()
	maps.Copy(values, p.options)
	maps.Copy(values, c.Options)
	return option.NewSet(c.Collector.Accepted(), values)
}

// try runs a program. Its error is one of set-up; a failure is in the trial.
func (c Config) try(p program, story *story) (_ *trial, err error) {
	options, err := c.optionsOf(p)
	if err != nil {
		return nil, err
	}
	arena, err := region.NewArena(p.heap)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, arena.Close()) }()
	var t *trial
	exploration := p.exploration()
	exploration.Favoured = func() { t.tick(&t.points) }
	machine := sched.Simulated(sched.Simulation{Cores: sched.MaxCores, Seed: p.schedule, Costs: sched.DefaultCosts(), Explore: exploration})
	if c.Real {
		machine = sched.Real()
		defer time.AfterFunc(realLimit, func() { machine.Halt(fmt.Errorf("deadlock or livelock: no end after %v", realLimit)) }).Stop()
	}

	w := mutator.NewWorld(mutator.Config{Machine: machine, Arena: arena, Options: options, Mutators: p.mutators, Fault: c.Fault, Log: zap.NewNop()})
	t = &trial{
		program: p, world: w, story: story, happened: machine.NewSignal("the collector's next phase"),
		node: w.Define("Node", mutator.Layout{Refs: fields, Longs: 1}), box: w.Define("Box", mutator.Layout{Refs: 1, Longs: 1}),
		globals: &object{slots: make([]slot, globals)},
	}
	verify.Install(w).Describe = t.describe
	w.Watch = t.notice
	collector, err := c.Collector.New(w)
	if err != nil {
		return nil, err
	}
	t.leaks = c.Collector.Leaks != nil && c.Collector.Leaks(options)
	if err := t.useMetaspace(); err != nil {
		return nil, err
	}
	_, t.err = run.Diagnose(w, w.Run(collector, t.main))
	t.reached = reached(w.Timeline())
	return t, nil
}

func (t *trial) notice(event string) {
	t.story.event(event)
	t.tick(&t.events)
}

func (t *trial) tick(count *atomic.Int64) {
	count.Add(1)
	t.happened.Notify()
}

// describe names an object for the verifier, as the story does.
func (t *trial) describe(r region.Ref) string {
	mem := t.world.Arena
	class := t.world.Class(mem.Shape(r).Class())
	if class == t.node || class == t.box {
		if o := t.model.find(*mem.Long(r, int(class.Long(0)))); o != nil {
			return o.String()
		}
	}
	if shape := class.Shape(); shape.IsArray() && shape.ElementBytes() == 1 && mem.Length(r) >= idBytes {
		id := binary.LittleEndian.Uint64(t.world.All()[0].Bytes(r))
		if o := t.model.find(int64(id)); o != nil && o.kind == blob && o.length == mem.Length(r) {
			return o.String()
		}
	}
	return class.Name + r.String()
}

func (t *trial) main(m *mutator.Mutator) {
	for i := range t.handles {
		t.handles[i] = m.NewHandle(mutator.StaticRoot, mutator.Nil)
	}
	t.queue = m.NewQueue()
	var others []mutator.Thread
	for index := 1; index < t.mutators; index++ {
		others = append(others, m.Spawn(func(m *mutator.Mutator) {
			a := t.newActor(m)
			a.perform(index)
			a.emptyRegisters()
		}))
	}
	a := t.newActor(m)
	a.perform(0)
	for _, other := range others {
		m.Join(other)
	}
	if !t.leaks {
		a.say("ends the program, and asks for a collection")
		m.Collect()
		a.audit()
		a.reclaim()
	}
	a.emptyRegisters()
}

func (a *actor) perform(index int) {
	for _, o := range a.ops {
		if o.mutator == index {
			a.m.Poll()
			if err := a.m.Try(func() { o.action.run(a, o) }); err != nil {
				a.say("runs out of memory, and goes on")
			}
		}
	}
	a.audit()
}

// reclaim drops every root, and checks that the heap and the metaspace empty and that every finalizer runs.
func (a *actor) reclaim() {
	a.say("drops everything, and asks for collections")
	a.emptyRegisters()
	var used, metadata region.Bytes
	measure := func() {
		used = a.world.Used()
		metadata, _, _ = a.metaspace.Usage()
	}
	for range finalRounds {
		a.m.AwaitFinalizers()
		a.drain()
		for i := range globals {
			a.store(mutator.Nil, place{a.globals, i}, mutator.Nil, nil)
		}
		a.m.Collect()
		a.m.MustPause(measure)
		if used <= leftOver && metadata == 0 && a.unfinalized.Load() == 0 {
			return
		}
	}
	a.fail(garbageReclaimed, fmt.Sprintf("nothing is reachable, and %d collections leave %d bytes of objects, %d of classes and %d finalizers to run",
		finalRounds, used, metadata, a.unfinalized.Load()))
}

// reached returns the kinds, causes, phases and counters of a run.
func reached(t *mutator.Timeline) map[string]bool {
	paths := map[string]bool{}
	for _, c := range t.Collections {
		paths[string(c.Kind)], paths[string(c.Cause)] = true, true
	}
	for _, p := range t.Phases {
		paths[p.Name] = true
	}
	for _, s := range t.Stalls {
		paths[string(s.Cause)] = true
	}
	for name, n := range t.Counters {
		if n != 0 {
			paths[name] = true
		}
	}
	return paths
}
