// Package results reads and writes a results folder: tidy CSV tables joined by
// run_id, and manifest.json. A run, a sweep and an imported log all have this
// form. docs/results.md defines each column.
//
// A producer calls Create before it starts work, fills a Set, and calls its
// Write. Times count from the start of the workload, or of the JVM for a log.
package results

import "time"

// FirstRunID is the run_id of a single run, and of the first of several.
const FirstRunID = 1

// Clock says where a run's times come from.
type Clock string

// The clocks.
const (
	ClockReal Clock = "real"
	ClockSim  Clock = "sim"
	ClockLog  Clock = "log"
)

// Status says how a run ended.
type Status string

// The statuses.
const (
	StatusOK          Status = "ok"
	StatusOOM         Status = "oom"
	StatusCorrupt     Status = "corrupt"
	StatusTimeout     Status = "timeout"
	StatusCrashed     Status = "crashed"
	StatusInterrupted Status = "interrupted"
)

// Checksum is a workload's answer. It prints as 0x and 16 hex digits.
type Checksum uint64

// Run is a row of runs.csv. An empty string is an unknown value.
type Run struct {
	RunID         int           `csv:"run_id"`
	Collector     string        `csv:"collector"`
	Workload      string        `csv:"workload"`
	Clock         Clock         `csv:"clock"`
	Mutators      Opt[int]      `csv:"mutators"`
	GCThreads     Opt[int]      `csv:"gc_threads"`
	ConcGCThreads Opt[int]      `csv:"conc_gc_threads"`
	HeapBytes     Opt[int64]    `csv:"heap_bytes"`
	HeapFactor    Opt[float64]  `csv:"heap_factor"` // Of the workload's minimum heap.
	Size          Opt[int64]    `csv:"size"`
	Ops           Opt[int64]    `csv:"ops"`
	Seed          Opt[uint64]   `csv:"seed"`
	Repeat        Opt[int]      `csv:"repetition"` // R would rename "repeat", its keyword.
	Status        Status        `csv:"status"`
	Checksum      Opt[Checksum] `csv:"checksum"`

	Wall       Opt[time.Duration] `csv:"wall_ms"`
	CPU        Opt[time.Duration] `csv:"cpu_ms"`
	GCCPU      Opt[time.Duration] `csv:"gc_cpu_ms"`
	Pauses     Opt[int]           `csv:"pauses"`
	PauseTotal Opt[time.Duration] `csv:"pause_total_ms"`
	PauseP99   Opt[time.Duration] `csv:"pause_p99_ms"`
	PauseMax   Opt[time.Duration] `csv:"pause_max_ms"`
	StallTotal Opt[time.Duration] `csv:"stall_total_ms"`
	Requests   Opt[int64]         `csv:"requests"`

	AllocatedBytes Opt[int64] `csv:"allocated_bytes"`
	CopiedBytes    Opt[int64] `csv:"copied_bytes"`
	MetadataBytes  Opt[int64] `csv:"metadata_bytes"`
	PeakRSSBytes   Opt[int64] `csv:"peak_rss_bytes"`
	HostGCCycles   Opt[int64] `csv:"host_gc_cycles"`

	// What makes times incomparable.
	Verify            bool      `csv:"verify"`
	Fault             string    `csv:"fault"`
	Profile           string    `csv:"profile"`
	Cores             Opt[int]  `csv:"cores"`
	Oversubscribed    Opt[bool] `csv:"oversubscribed"`
	SafepointExcluded bool      `csv:"safepoint_excluded"` // Pause durations leave out the time to safepoint.
	Host              string    `csv:"host"`
	Build             string    `csv:"build"` // Build.ID, or the JVM's version for a log.

	Error string `csv:"error"` // Written as one line.

	// Varied holds the further columns of runs.csv: the options and
	// parameters that a sweep varied, by name. It is read back from the
	// manifest, so that a column of a user's own is never taken for a setting.
	Varied map[string]string `csv:"-"`
	// Options and Parameters hold every resolved setting of the collector and
	// of the workload. They are stored in the manifest. A report pools runs
	// only if both agree, so leave out the seed and the output folder.
	Options    map[string]string `csv:"-"`
	Parameters map[string]string `csv:"-"`
}

// Pause is a row of pauses.csv: one stop of all mutators.
type Pause struct {
	RunID       int                `csv:"run_id"`
	GCID        int                `csv:"gc_id"`
	Kind        string             `csv:"kind"`
	Cause       string             `csv:"cause"`
	Start       Opt[time.Duration] `csv:"start_ms"`
	Duration    time.Duration      `csv:"duration_ms"`
	Safepoint   Opt[time.Duration] `csv:"safepoint_ms"`
	Predicted   Opt[time.Duration] `csv:"predicted_ms"`
	BeforeBytes Opt[int64]         `csv:"before_bytes"`
	AfterBytes  Opt[int64]         `csv:"after_bytes"`
}

// Phase is a row of phases.csv: one step of a collection, and the work it did.
type Phase struct {
	RunID                 int                `csv:"run_id"`
	GCID                  int                `csv:"gc_id"`
	Phase                 string             `csv:"phase"`
	Concurrent            bool               `csv:"concurrent"`
	Start                 Opt[time.Duration] `csv:"start_ms"`
	Duration              time.Duration      `csv:"duration_ms"`
	Objects               Opt[int64]         `csv:"objects"`
	Bytes                 Opt[int64]         `csv:"bytes"`
	Cards                 Opt[int64]         `csv:"cards"`
	MutatorAllocatedBytes Opt[int64]         `csv:"mutator_allocated_bytes"`
}

// Stall is a row of stalls.csv: one mutator waiting or working for the collector.
type Stall struct {
	RunID    int                `csv:"run_id"`
	Mutator  int                `csv:"mutator"`
	Cause    string             `csv:"cause"`
	Start    Opt[time.Duration] `csv:"start_ms"`
	Duration time.Duration      `csv:"duration_ms"`
}

// Measure says from when a request's latency is counted.
type Measure string

// The measures.
const (
	MeasureSimple  Measure = "simple"  // From its start.
	MeasureMetered Measure = "metered" // From its start, or its turn among evenly spaced arrivals if earlier.
	MeasureDue     Measure = "due"     // From when it was due, in an open-loop run.
)

// Latency is a row of latency.csv: one percentile of a run's requests.
type Latency struct {
	RunID      int           `csv:"run_id"`
	Measure    Measure       `csv:"measure"`
	Percentile float64       `csv:"percentile"`
	Latency    time.Duration `csv:"latency_ms"`
	Requests   int64         `csv:"requests"` // All of the run's.
}

// RegionKind says what a region holds.
type RegionKind string

// The kinds of region.
const (
	RegionFree      RegionKind = "free"
	RegionEden      RegionKind = "eden"
	RegionSurvivor  RegionKind = "survivor"
	RegionOld       RegionKind = "old"
	RegionHumongous RegionKind = "humongous"
)

// Region is a row of regions.csv: one region as a collection found it. Rows
// with the same run, gc_id and time form one snapshot of the heap.
type Region struct {
	RunID       int                `csv:"run_id"`
	GCID        int                `csv:"gc_id"`
	Time        time.Duration      `csv:"time_ms"`
	Region      int                `csv:"region"`
	Kind        RegionKind         `csv:"kind"`
	UsedBytes   int64              `csv:"used_bytes"`
	LiveBytes   Opt[int64]         `csv:"live_bytes"`
	RemsetCards Opt[int64]         `csv:"remset_cards"`
	Predicted   Opt[time.Duration] `csv:"predicted_ms"`
	Chosen      bool               `csv:"chosen"`
	Reason      string             `csv:"reason"`
}

// Roots is a row of roots.csv: how many roots of one kind a collection scanned.
type Roots struct {
	RunID int    `csv:"run_id"`
	GCID  int    `csv:"gc_id"`
	Kind  string `csv:"kind"`
	Count int64  `csv:"count"`
}

// Counter is a row of counters.csv: a total that only some collectors have.
type Counter struct {
	RunID   int    `csv:"run_id"`
	Counter string `csv:"counter"`
	Value   int64  `csv:"value"`
}
