package mutator

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// Kind says what a collection or pause does.
type Kind string

// The kinds that collectors share.
const (
	Young           Kind = "young"
	Mixed           Kind = "mixed"
	ConcurrentStart Kind = "concurrent-start" // A young collection that also begins marking.
	Full            Kind = "full"
	InitialMark     Kind = "initial-mark"
	Remark          Kind = "remark"
	Cleanup         Kind = "cleanup"
	Epoch           Kind = "epoch"     // Reference counts are brought up to date. It finds no cycle, so it unloads no class.
	Safepoint       Kind = "safepoint" // A pause that collected nothing.
)

// Cause says why it happened. The names are HotSpot's.
type Cause string

// The causes that collectors share.
const (
	AllocationFailure     Cause = "allocation-failure"
	SystemGC              Cause = "system-gc"
	PromotionFailed       Cause = "promotion-failed"
	EvacuationFailure     Cause = "evacuation-failure"
	ConcurrentModeFailure Cause = "concurrent-mode-failure"
	LastDitch             Cause = "last-ditch-collection"
	NoCollection          Cause = "no-gc"
)

// Pause is one stop of all mutators, from the request to the restart.
type Pause struct {
	GC              int
	Kind            Kind
	Cause           Cause
	Start, Duration time.Duration
	Safepoint       time.Duration // The part of Duration spent stopping.
	Predicted       time.Duration // Zero if the collector predicts nothing.
	Before, After   region.Bytes
}

// Collection is one collection within a pause.
type Collection struct {
	GC              int
	Kind            Kind
	Cause           Cause
	Start, Duration time.Duration
	Predicted       time.Duration
	Before, After   region.Bytes
	Failed          bool // Some objects could not be copied.
	Tenuring        int  // The tenuring threshold that it left, if it computed one.
	Roots           [RootKinds]int64
}

// Work is what a phase did.
type Work struct {
	Objects int64
	Bytes   region.Bytes
	Cards   int64
}

// Add adds other to w.
func (w *Work) Add(other Work) {
	w.Objects += other.Objects
	w.Bytes += other.Bytes
	w.Cards += other.Cards
}

// Total adds up the parts of a phase.
func Total(parts []Work) (total Work) {
	for _, part := range parts {
		total.Add(part)
	}
	return total
}

// Phase is one step of a collection or concurrent cycle.
type Phase struct {
	GC              int
	Name            string
	Concurrent      bool
	Start, Duration time.Duration
	Work
	Allocated region.Bytes // By mutators meanwhile.
}

// Stall is one mutator waiting or working for the collector.
type Stall struct {
	Mutator         int
	Cause           Cause
	Start, Duration time.Duration
}

// RegionState is one region as a collection found it.
type RegionState struct {
	Kind      string
	Used      region.Bytes
	Live      region.Bytes // Negative if unknown.
	Cards     int          // In its remembered set; negative if it has none.
	Predicted time.Duration
	Chosen    bool
	Reason    string
}

// Snapshot is every region at the start of a collection.
type Snapshot struct {
	GC      int
	Time    time.Duration
	Regions []RegionState
}

// maxRegionStates bounds the snapshots of a run. Past it, every other one is dropped.
const maxRegionStates = 100_000

// Timeline is what happened in a run. It is kept in memory, so recording does no I/O.
type Timeline struct {
	Wall        time.Duration
	Pauses      []Pause
	Collections []Collection
	Phases      []Phase
	Stalls      []Stall
	Snapshots   []Snapshot
	Counters    map[string]int64
}

// CopiedBytes is the counter of bytes that a collector has moved.
const CopiedBytes = "copied-bytes"

type recorder struct {
	Timeline
	lock     *sched.Mutex
	ids      atomic.Int64
	offered  int // Snapshots, kept or not.
	interval int // Between those that are kept.
}

func newRecorder(machine *sched.Machine) recorder {
	return recorder{Timeline: Timeline{Counters: map[string]int64{}}, lock: machine.NewMutex("the timeline"), interval: 1}
}

// Timeline returns the record. Read it after Run, or in a pause.
func (w *World) Timeline() *Timeline { return &w.recorder.Timeline }

func (r *recorder) nextID() int { return int(r.ids.Add(1)) }

func (r *recorder) addPause(p Pause) { r.Pauses = append(r.Pauses, p) }

func (r *recorder) addPhase(p Phase) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.Phases = append(r.Phases, p)
}

func (r *recorder) addStall(s Stall) {
	r.lock.Lock()
	defer r.lock.Unlock()
	r.Stalls = append(r.Stalls, s)
}

// Count adds n to a counter. It takes a lock, so count in batches.
func (w *World) Count(counter string, n int64) {
	r := &w.recorder
	r.lock.Lock()
	defer r.lock.Unlock()
	r.Counters[counter] += n
}

// Snapshot records the state of n regions for the collection in progress, unless
// the run is so long that this one is skipped.
func (w *World) Snapshot(n int, state func(i int) RegionState) {
	r := &w.recorder
	if r.offered++; (r.offered-1)%r.interval != 0 {
		return
	}
	snapshot := Snapshot{w.stop.collection.GC, w.stop.collection.Start, make([]RegionState, n)}
	for i := range n {
		snapshot.Regions[i] = state(i)
	}
	if r.Snapshots = append(r.Snapshots, snapshot); len(r.Snapshots)*n > maxRegionStates {
		i := 0
		r.Snapshots = slices.DeleteFunc(r.Snapshots, func(Snapshot) bool { i++; return i%2 == 0 })
		r.interval *= 2
	}
}
