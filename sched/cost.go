package sched

import "time"

// Op is a kind of work that takes virtual time.
type Op int

// The kinds of work.
const (
	Load        Op = iota // A mutator loads a reference.
	FarLoad               // It does so from memory that it has not been near lately.
	Store                 // A mutator stores a reference.
	Barrier               // A barrier leaves its fast path.
	Allocate              // A mutator allocates an object.
	Compute               // A nanosecond of a workload's own computing.
	ZeroWord              // A word is cleared.
	CopyObject            // An object is evacuated.
	CopyWord              // A word is moved.
	MarkObject            // An object is marked and scanned.
	FarVisit              // A trace follows a reference to a distant object.
	WalkObject            // A walk in address order passes an object.
	AdjustSlot            // A compaction updates a reference.
	ScanCard              // A marked card is scanned.
	TableWord             // A word of a bitmap or card table is read or cleared.
	FreeChunk             // A chunk enters or leaves a free list.
	Remember              // An entry is added to a remembered set or table.
	Synchronise           // A lock is taken, or a condition tested.
	Wake                  // A sleeping thread gets going.
	Ops                   // The number of kinds.
)

var opNames = [Ops]string{
	"load", "far-load", "store", "barrier", "allocate", "compute", "zero-word", "copy-object", "copy-word", "mark-object",
	"far-visit", "walk-object", "adjust-slot", "scan-card", "table-word", "free-chunk", "remember", "synchronise", "wake",
}

func (op Op) String() string { return opNames[op] }

// Picoseconds is virtual time. It is an integer so that a run repeats on every processor.
type Picoseconds int64

func (p Picoseconds) duration() time.Duration { return time.Duration(p / 1000) }

// Costs holds the virtual time of one operation of each kind.
type Costs [Ops]Picoseconds

// DefaultCosts returns the built-in cost table: gcrig calibrate on an AMD EPYC, rounded.
func DefaultCosts() Costs {
	return Costs{
		Load: 250, FarLoad: 153_000, Store: 310, Barrier: 7900, Allocate: 380, Compute: 1000, ZeroWord: 2500,
		CopyObject: 11_800, CopyWord: 1700, MarkObject: 12_800, FarVisit: 64_000, WalkObject: 1800, AdjustSlot: 1800,
		ScanCard: 40_000, TableWord: 590, FreeChunk: 22_000, Remember: 12_000, Synchronise: 27_000, Wake: 50_000_000,
	}
}
