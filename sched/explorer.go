package sched

import (
	"math/rand/v2"
	"slices"
)

// Exploration schedules by PCT (Burckhardt et al., ASPLOS 2010). Threads get
// random priorities, the highest that can run does, and at Depth-1 random steps
// the running thread drops below all others. A race that needs Depth orderings
// among n threads shows with probability at least 1/(n·Steps^(Depth-1)).
type Exploration struct {
	Depth    int
	Steps    int // About how many steps the run takes.
	MaxSteps int // More than this is a livelock.
	// PointOdds, if not zero, favours one in this many names of points, where races are
	// known to lie: a thread there is demoted half the time. The bound holds for runs without it.
	PointOdds int
	// Favoured, if set, is called before each such demotion. It may notify, but not wait.
	Favoured func()
}

// longestTurn is the most steps that a thread takes before it is demoted anyway,
// so that one which polls for another's progress cannot starve it.
const longestTurn = 5000

type explorer struct {
	Exploration
	rng      *rand.Rand
	changes  []int // The steps at which priority changes, last first.
	favoured map[string]bool
	steps    int
	turn     int
	lowest   int
	woke     bool // A thread has become runnable, and may outrank the current one.
	demoted  bool // The last switch was a change of priority.
}

func newExplorer(config Exploration, rng *rand.Rand) *explorer {
	e := &explorer{Exploration: config, rng: rng, favoured: map[string]bool{}}
	for range config.Depth - 1 {
		e.changes = append(e.changes, rng.IntN(config.Steps))
	}
	slices.Sort(e.changes)
	slices.Reverse(e.changes)
	return e
}

// Steps returns how many steps an exploring machine has taken.
func (m *Machine) Steps() int { return m.sim.explorer.steps }

// step reports whether t must give way.
func (e *explorer) step(t *thread, point string) bool {
	e.steps++
	e.turn++
	last := len(e.changes) - 1
	due := last >= 0 && e.changes[last] < e.steps
	if due {
		e.changes = e.changes[:last]
	}
	favoured := e.favours(point) && e.rng.IntN(2) == 0
	if favoured && e.Favoured != nil {
		e.Favoured()
	}
	if due || favoured || e.turn > longestTurn {
		e.lowest--
		t.priority, e.turn, e.demoted = e.lowest, 0, true
	}
	return e.demoted || e.woke
}

func (e *explorer) favours(point string) bool {
	if point == "" || e.PointOdds == 0 {
		return false
	}
	favoured, known := e.favoured[point]
	if !known {
		favoured = e.rng.IntN(e.PointOdds) == 0
		e.favoured[point] = favoured
	}
	return favoured
}

// pick returns the thread to run; one clock serves them all. Waits with a time limit end when nothing else
// can run, and now and then at a demotion: on a real machine any step may be slow.
func (e *explorer) pick(threads []*thread, clock Picoseconds) *thread {
	var best, timer *thread
	for _, t := range threads {
		switch {
		case t.waiting == nil:
			if best == nil || t.priority > best.priority {
				best = t
			}
		case t.time != never && (timer == nil || t.time < timer.time):
			timer = t
		}
	}
	if timer != nil && (best == nil || timer.time <= clock || e.demoted && e.rng.IntN(4) == 0) {
		best = timer
		clock = max(clock, timer.time)
	}
	e.woke, e.demoted = false, false
	if best != nil {
		best.time = clock
	}
	return best
}
