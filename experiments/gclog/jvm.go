package gclog

import (
	"cmp"
	"slices"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
)

// jvm gathers the events of one JVM, in either format.
type jvm struct {
	run    results.Run
	pauses []results.Pause
	phases []results.Phase
	stalls []results.Stall
	clock  clock

	sawStart    bool // The log has the lines that a JVM prints first.
	namedItself bool // It has the line "Using <collector>".
	isGcrig     bool
	sawZCycle   bool
	pauseUptime time.Duration  // in the last pause's stamp
	safepointed int            // pauses before the last safepoint line
	threads     map[string]int // numbers of the threads that stalled
	nextID      int            // for the legacy format, which has none
	cycleID     int            // likewise, of the last concurrent cycle
}

func (j *jvm) hasEvents() bool { return len(j.pauses)+len(j.phases)+len(j.stalls) > 0 || j.sawZCycle }

// lastPause returns the last pause, or a blank one.
func (j *jvm) lastPause() *results.Pause {
	if len(j.pauses) == 0 {
		return &results.Pause{}
	}
	return &j.pauses[len(j.pauses)-1]
}

// suggest notes the collector that an event points to. CMS can run with
// Serial's young generation.
func (j *jvm) suggest(collector string) {
	if j.run.Collector == "" || j.run.Collector == serial && collector == cms {
		j.run.Collector = collector
	}
}

func (j *jvm) addPhase(gcID int, name string, duration time.Duration, at stamp) {
	j.phases = push(j.phases, results.Phase{
		GCID: gcID, Phase: name, Concurrent: true, Start: j.clock.span(at, duration), Duration: duration,
	})
}

func (j *jvm) addStall(thread []byte, cause string, duration time.Duration, at stamp) {
	mutator, known := j.threads[string(thread)]
	if !known {
		if j.threads == nil {
			j.threads = map[string]int{}
		}
		mutator = len(j.threads)
		j.threads[string(thread)] = mutator
	}
	j.stalls = push(j.stalls, results.Stall{Mutator: mutator, Cause: cause, Start: j.clock.span(at, duration), Duration: duration})
}

// addSafepoint takes the line that follows a safepoint. Of the pauses that fit
// in it, the first waited for the threads to stop, and the others did not.
func (j *jvm) addSafepoint(reaching, total time.Duration) {
	const rounding = time.Microsecond
	first := len(j.pauses)
	for first > j.safepointed && j.pauses[first-1].Duration <= total+rounding {
		first--
		total -= j.pauses[first].Duration
	}
	for i := first; i < len(j.pauses); i++ {
		j.pauses[i].Safepoint, reaching = results.Known(reaching), 0
	}
	j.safepointed = len(j.pauses)
}

// lateStart is the uptime past which a log's first stamp shows that its
// beginning is lost. Counting from the JVM's start would then pass the missing
// time off as free of pauses.
const lateStart = time.Minute

func (j *jvm) addTo(log *Log, file place) {
	run := &j.run
	run.Clock, run.Status, run.SafepointExcluded = cmp.Or(run.Clock, results.ClockLog), results.StatusOK, !j.isGcrig
	var origin time.Duration
	if c := &j.clock; c.byDate || c.first > lateStart && (!j.sawStart || j.namedItself) {
		origin = c.first
		if !c.byDate {
			run.Parameters = map[string]string{"origin_uptime_ms": results.Known(origin).String()}
			log.warn(file, "run %d begins at an uptime of %.3f s, and its times count from there", run.RunID, origin.Seconds())
		}
	}
	run.Wall = results.KnownIf(j.clock.last-origin, j.clock.last > origin)
	shifted := func(start results.Opt[time.Duration]) results.Opt[time.Duration] {
		at, known := start.Get()
		return results.KnownIf(max(at-origin, 0), known && at <= j.clock.last)
	}
	for i := range j.pauses {
		j.pauses[i].RunID, j.pauses[i].Start = run.RunID, shifted(j.pauses[i].Start)
	}
	for i := range j.phases {
		j.phases[i].RunID, j.phases[i].Start = run.RunID, shifted(j.phases[i].Start)
	}
	for i := range j.stalls {
		j.stalls[i].RunID, j.stalls[i].Start = run.RunID, shifted(j.stalls[i].Start)
	}
	if j.sawZCycle && len(j.pauses) == 0 {
		log.warn(file, "the pauses of run %d are unknown: ZGC prints them only with -Xlog:gc* or -Xlog:gc,gc+phases", run.RunID)
	} else {
		stats.SummarisePauses(run, j.pauses)
	}
	if run.Collector == zgc || len(j.stalls) > 0 { // No other collector prints its stalls.
		stats.SummariseStalls(run, j.stalls)
	}
	log.Runs = append(log.Runs, *run)
	log.Pauses, log.Phases, log.Stalls = join(log.Pauses, j.pauses), join(log.Phases, j.phases), join(log.Stalls, j.stalls)
}

type row interface {
	results.Pause | results.Phase | results.Stall
}

// push is append with a doubling capacity, which copies a long log's rows far less.
func push[T row](rows []T, more ...T) []T {
	if len(rows)+len(more) > cap(rows) {
		rows = slices.Grow(rows, len(rows)+len(more))
	}
	return append(rows, more...)
}

// join is push that does not copy the only JVM's rows.
func join[T row](rows, more []T) []T {
	if rows == nil {
		return more
	}
	return push(rows, more...)
}
