// Package perfetto exports a run in the Trace Event JSON format, which
// ui.perfetto.dev opens.
package perfetto

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

// Event types.
const (
	complete = "X"
	counter  = "C"
	metadata = "M"
)

// event has its times in microseconds.
type event struct {
	Name     string   `json:"name"`
	Type     string   `json:"ph"`
	Process  int      `json:"pid"`
	Thread   int      `json:"tid"`
	Start    float64  `json:"ts"`
	Duration *float64 `json:"dur,omitempty"`
	Args     args     `json:"args,omitzero"`
}

type args struct {
	Name      string   `json:"name,omitempty"`
	GCID      *int     `json:"gc_id,omitempty"`
	Cause     string   `json:"cause,omitempty"`
	Predicted *float64 `json:"predicted_ms,omitempty"`
	Objects   *int64   `json:"objects,omitempty"`
	Bytes     *int64   `json:"bytes,omitempty"`
	Cards     *int64   `json:"cards,omitempty"`
}

// Write exports the rows of one run as a process with the given name. It
// leaves out rows that have no start time.
func Write(w io.Writer, name string, rows *results.Set) error {
	t := &trace{out: w, tracks: map[string]int{}, before: `{"displayTimeUnit":"ms","traceEvents":[`}
	t.emit(event{Name: "process_name", Type: metadata, Args: args{Name: name}})
	for _, p := range rows.Pauses {
		details := args{GCID: &p.GCID, Cause: p.Cause}
		if predicted, ok := p.Predicted.Get(); ok {
			details.Predicted = new(micros(predicted) / 1000)
		}
		t.slice("pauses", p.Kind, p.Start, p.Duration, details)
		if start, ok := p.Start.Get(); ok {
			t.occupancy(start, p.BeforeBytes)
			t.occupancy(start+p.Duration, p.AfterBytes)
		}
	}
	for _, p := range rows.Phases {
		// Slices on one track must nest, and different phases may overlap.
		track := "in pause: " + p.Phase
		if p.Concurrent {
			track = "concurrent: " + p.Phase
		}
		t.slice(track, p.Phase, p.Start, p.Duration, args{GCID: &p.GCID, Objects: pointer(p.Objects), Bytes: pointer(p.Bytes), Cards: pointer(p.Cards)})
	}
	for _, s := range rows.Stalls {
		t.slice(fmt.Sprintf("stalls of mutator %d", s.Mutator), s.Cause, s.Start, s.Duration, args{})
	}
	if t.err == nil {
		_, t.err = io.WriteString(w, "]}\n")
	}
	return t.err
}

// trace streams events, and keeps the first error.
type trace struct {
	out    io.Writer
	before string // What precedes the next event.
	tracks map[string]int
	err    error
}

func (t *trace) slice(track, name string, start results.Opt[time.Duration], duration time.Duration, details args) {
	at, ok := start.Get()
	if !ok {
		return
	}
	if t.tracks[track] == 0 {
		t.tracks[track] = len(t.tracks) + 2 // Thread 1 would pass for the process's main thread.
		t.emit(event{Name: "thread_name", Type: metadata, Thread: t.tracks[track], Args: args{Name: track}})
	}
	t.emit(event{Name: name, Type: complete, Thread: t.tracks[track], Start: micros(at), Duration: new(micros(duration)), Args: details})
}

func (t *trace) occupancy(at time.Duration, bytes results.Opt[int64]) {
	if bytes.IsKnown() {
		t.emit(event{Name: "heap in use", Type: counter, Start: micros(at), Args: args{Bytes: pointer(bytes)}})
	}
}

func (t *trace) emit(e event) {
	e.Process = 1
	if t.err == nil {
		_, t.err = io.WriteString(t.out, t.before)
	}
	if t.err == nil {
		t.err = json.NewEncoder(t.out).Encode(e)
	}
	t.before = ","
}

func micros(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

func pointer(o results.Opt[int64]) *int64 {
	if v, ok := o.Get(); ok {
		return &v
	}
	return nil
}
