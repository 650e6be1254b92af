package results

import (
	"io"
	"slices"
)

// Set is the content of a results folder.
type Set struct {
	Manifest  Manifest
	Runs      []Run
	Pauses    []Pause
	Phases    []Phase
	Stalls    []Stall
	Latencies []Latency
	Regions   []Region
	Roots     []Roots
	Counters  []Counter
}

// details lists the tables beside runs.csv.
var details = []detail{
	table[Pause]{PausesFile, func(s *Set) *[]Pause { return &s.Pauses }, func(r *Pause) *int { return &r.RunID }},
	table[Phase]{PhasesFile, func(s *Set) *[]Phase { return &s.Phases }, func(r *Phase) *int { return &r.RunID }},
	table[Stall]{StallsFile, func(s *Set) *[]Stall { return &s.Stalls }, func(r *Stall) *int { return &r.RunID }},
	table[Latency]{LatencyFile, func(s *Set) *[]Latency { return &s.Latencies }, func(r *Latency) *int { return &r.RunID }},
	table[Region]{RegionsFile, func(s *Set) *[]Region { return &s.Regions }, func(r *Region) *int { return &r.RunID }},
	table[Roots]{RootsFile, func(s *Set) *[]Roots { return &s.Roots }, func(r *Roots) *int { return &r.RunID }},
	table[Counter]{CountersFile, func(s *Set) *[]Counter { return &s.Counters }, func(r *Counter) *int { return &r.RunID }},
}

// Append adds other's runs and all their rows to s, under the run_id that
// rename gives for each. It leaves other as it was.
func (s *Set) Append(other *Set, rename func(runID int) int) {
	for _, run := range other.Runs {
		run.RunID = rename(run.RunID)
		s.Runs = append(s.Runs, run)
	}
	for _, d := range details {
		d.appendRows(s, other, rename)
	}
}

// ByRun returns a Set for each run, in the order of s.Runs. They share s's rows.
func (s *Set) ByRun() []*Set {
	parts := make([]*Set, len(s.Runs))
	byID := make(map[int]*Set, len(s.Runs))
	for i, run := range s.Runs {
		parts[i] = &Set{Manifest: s.Manifest, Runs: s.Runs[i : i+1 : i+1]}
		byID[run.RunID] = parts[i]
	}
	for _, d := range details {
		d.deal(s, byID)
	}
	return parts
}

// detail is a table of any row type.
type detail interface {
	file() string
	encode(w io.Writer, s *Set) error
	decode(r io.Reader, s *Set, wanted map[int]bool) error
	appendRows(to, from *Set, rename func(int) int)
	deal(from *Set, to map[int]*Set)
}

type table[Row any] struct {
	name  string
	rows  func(*Set) *[]Row
	runID func(*Row) *int
}

func (t table[Row]) file() string { return t.name }

func (t table[Row]) encode(w io.Writer, s *Set) error { return EncodeTable(w, *t.rows(s)) }

func (t table[Row]) decode(r io.Reader, s *Set, wanted map[int]bool) error {
	// One slice grown by append would copy a million rows five times over.
	const chunkRows = 4096
	var full [][]Row
	var chunk []Row
	err := decodeTable(r, wanted, func(row *Row) error {
		if len(chunk) == chunkRows {
			full, chunk = append(full, chunk), make([]Row, 0, chunkRows)
		}
		chunk = append(chunk, *row)
		return nil
	})
	*t.rows(s) = slices.Concat(append(full, chunk)...)
	return err
}

func (t table[Row]) appendRows(to, from *Set, rename func(int) int) {
	rows := t.rows(to)
	first := len(*rows)
	*rows = append(*rows, *t.rows(from)...)
	for i := first; i < len(*rows); i++ {
		id := t.runID(&(*rows)[i])
		*id = rename(*id)
	}
}

func (t table[Row]) deal(from *Set, to map[int]*Set) {
	for rows := *t.rows(from); len(rows) > 0; {
		id, n := *t.runID(&rows[0]), 1
		for n < len(rows) && *t.runID(&rows[n]) == id {
			n++
		}
		if part := to[id]; part != nil {
			if own := t.rows(part); *own == nil {
				*own = rows[:n:n]
			} else {
				*own = append(*own, rows[:n]...)
			}
		}
		rows = rows[n:]
	}
}
