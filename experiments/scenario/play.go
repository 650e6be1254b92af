package scenario

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Event is a collection, a look at the spaces, or a remark.
type Event struct {
	Line       int
	Collection *mutator.Collection
	Text       string          // Unless it is a collection.
	Spaces     []mutator.Space // Unless it is a remark.
}

// The texts of the events that look at the spaces.
const (
	Start = "start"
	Show  = "show"
)

// errMisuse is the cause of an Error that only playing could find, such as the use of a dropped name.
var errMisuse = errors.New("cannot go on")

// player plays a scenario. It runs on the simulated clock, where one thread runs at a time, so it takes no locks.
type player struct {
	*Scenario
	mutator.Checker // The world's own. The player stands before it, to see each collection end.
	world           *mutator.World
	m               *mutator.Mutator
	metaspace       *mutator.Metaspace
	node            *mutator.Class
	plugin          mutator.ClassFile
	queue           *mutator.Queue
	alarm           *sched.Signal

	variables   []variable
	unnamed     []*mutator.Handle
	line, round int

	tell                func(Event)
	pending             []Event
	collections, toldOf int
}

func (p *player) prepare(w *mutator.World) (err error) {
	p.world, p.Checker, w.Check = w, w.Check, p
	p.node, p.alarm = w.Define("Node", mutator.Layout{Refs: 2}), w.Machine.NewSignal("the end of a sleep")
	if p.loadsClasses {
		if p.metaspace, err = w.UseMetaspace(); err == nil {
			p.plugin = p.metaspace.NewClassFile("Plugin", mutator.Layout{}, 0, 0)
		}
	}
	return err
}

func (p *player) main(m *mutator.Mutator) {
	p.m, p.queue = m, m.NewQueue()
	for _, name := range p.names {
		p.variables = append(p.variables, variable{Handle: m.NewHandle(mutator.StaticRoot, mutator.Nil), name: name})
	}
	p.note(Event{Text: Start, Spaces: p.look()})
	p.play(p.steps)
}

func (p *player) fail(err error) { p.world.Machine.Fail(fmt.Errorf("%w: %w", errMisuse, err)) }

func (p *player) play(steps []step) {
	for i := range steps {
		p.line = steps[i].line
		p.m.Poll()
		p.step(&steps[i])
		p.settle()
	}
}

func (p *player) step(s *step) {
	m := p.m
	switch s.verb {
	case "keep":
		p.keep(s)
	case "allocate":
		p.make(s.object, &variable{})
	case "drop":
		p.drop(s.variables)
	case "link":
		p.link(s.variables[0], p.get(s.variables[1]))
	case "unlink":
		p.link(s.variables[0], mutator.Nil)
	case "gc":
		m.Collect()
	case "churn":
		p.churnUntil(s.text, s.size)
	case "sleep":
		m.Block(func() { p.alarm.AwaitFor(s.duration, func() bool { return false }) })
	case "show":
		p.show(s.variables)
	case "say":
		p.say(s.text)
	case "lock":
		m.Synchronised(p.get(s.variables[0]), func(*mutator.Handle) { p.play(s.body) })
	case "try":
		p.try(s.body)
	case "repeat":
		outer := p.round
		for p.round = 1; p.round <= s.rounds; p.round++ {
			p.play(s.body)
		}
		p.round = outer
	}
}

// settle gives the reference handler and the finalizer their turn, and tells of what has happened.
func (p *player) settle() {
	for reference := p.m.Dequeue(p.queue); reference != mutator.Nil; reference = p.m.Dequeue(p.queue) {
		if i := slices.IndexFunc(p.variables, func(v variable) bool { return v.Get() == reference }); i >= 0 {
			p.variables[i].enqueued = true
		}
	}
	p.m.AwaitFinalizers()
	p.flush()
}

func (p *player) keep(s *step) {
	if len(s.variables) == 0 {
		p.unnamed = append(p.unnamed, p.m.NewHandle(mutator.StaticRoot, p.make(s.object, &variable{})))
	}
	for _, i := range s.variables {
		v := &p.variables[i]
		v.Set(p.make(s.object, v))
	}
}

func (p *player) drop(variables []int) {
	for _, i := range variables {
		p.variables[i].Set(mutator.Nil)
	}
	if len(variables) > 0 {
		return
	}
	for _, v := range p.variables {
		v.Set(mutator.Nil)
	}
	for _, handle := range p.unnamed {
		p.m.Release(handle)
	}
	p.unnamed = nil
}

func (p *player) link(from int, to mutator.Ref) {
	if holder := p.get(from, node, finalizable, resurrecting, refs); p.variables[from].kind == refs {
		p.m.StoreAt(holder, 0, to)
	} else {
		p.m.Store(holder, next, to)
	}
}

// churnPiece is the size of each piece of garbage, unless the heap is small.
const churnPiece = 64 * region.KiB

// churn allocates garbage until there has been a collection, and reports whether there was one.
func (p *player) churn() bool {
	heap := p.world.Arena.Capacity()
	piece, before := min(churnPiece, heap/256), p.collections
	for left := 2 * heap; p.collections == before; left -= piece {
		if left < 0 {
			p.say(fmt.Sprintf("no collection after %v of garbage", 2*heap))
			return false
		}
		p.m.NewBytes(int(piece) + extraHeader)
	}
	return true
}

// maxChurns is more collections than any object takes to be promoted.
const maxChurns = 20

func (p *player) churnUntil(space string, size region.Bytes) {
	if space == "" {
		p.churn()
		return
	}
	for churns := 0; ; churns++ {
		spaces := p.look()
		switch i := slices.IndexFunc(spaces, func(s mutator.Space) bool { return s.Name == space }); {
		case i < 0:
			p.say("this collector has no space called " + space)
		case spaces[i].Used >= size:
			p.say(fmt.Sprintf("%s holds %v after churn %d", space, size, churns))
		case churns < maxChurns && p.churn():
			continue
		default:
			p.say(fmt.Sprintf("%s still holds less than %v after churn %d", space, size, churns))
		}
		return
	}
}

func (p *player) show(variables []int) {
	if len(variables) == 0 {
		p.note(Event{Text: Show, Spaces: p.look()})
	}
	for _, i := range variables {
		p.say(p.variables[i].state(p.m))
	}
}

func (p *player) try(body []step) {
	round := p.round
	oom, caught := errors.AsType[*mutator.OutOfMemory](p.m.Try(func() { p.play(body) }))
	if !caught {
		return
	}
	text := "caught: the heap is out of memory"
	if oom.InMetaspace() {
		text = "caught: the metaspace is out of memory"
	}
	if p.round > 0 {
		text += fmt.Sprintf(" in round %d", p.round)
	}
	p.say(text)
	p.round = round
}

// look stops the world, and returns the spaces.
func (p *player) look() (spaces []mutator.Space) {
	p.m.MustPause(func() { spaces = p.spaces() })
	return spaces
}

// spaces gives the metaspace what is committed as its use, and its threshold as its capacity.
func (p *player) spaces() []mutator.Space {
	spaces := slices.Clone(p.world.Collector().Spaces())
	if p.metaspace != nil {
		_, committed, threshold := p.metaspace.Usage()
		spaces = append(spaces, mutator.Space{Name: metaspaceName, Used: committed, Capacity: threshold})
	}
	return spaces
}

const metaspaceName = "metaspace"

// AfterCollection implements mutator.Checker. The timeline gets the collection only afterwards, so flush fills it in.
func (p *player) AfterCollection() {
	p.Checker.AfterCollection()
	p.collections++
	p.note(Event{Collection: new(mutator.Collection), Spaces: p.spaces()})
}

func (p *player) say(text string) { p.note(Event{Text: text}) }

func (p *player) note(e Event) {
	p.noteClasses()
	e.Line = p.line
	p.pending = append(p.pending, e)
}

func (p *player) noteClasses() {
	for _, text := range p.world.ClassLog {
		p.pending = append(p.pending, Event{Line: p.line, Text: text})
	}
	p.world.ClassLog = nil
}

func (p *player) flush() {
	p.noteClasses()
	done := p.world.Timeline().Collections
	for _, e := range p.pending {
		if e.Collection != nil && p.toldOf < len(done) {
			*e.Collection = done[p.toldOf]
			p.toldOf++
		}
		p.tell(e)
	}
	p.pending = nil
}
