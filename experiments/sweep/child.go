package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

// childArgument makes a copy of the program do one job.
const childArgument = "sweep-child"

// job is what a child reads from its standard input.
type job struct {
	plan.Run
	Build string
	// Dir is where the results go. A job with none is a probe of the search for a minimum heap.
	Dir string
}

// reply is what a child writes to its standard output.
type reply struct {
	Status  results.Status
	Error   string
	Wall    time.Duration
	Refused bool // The set-up failed, so there are no results.
	// Trouble is no fault of the run, such as a full disk. It stops the sweep, and the run is done again.
	Trouble string
}

func isChild() bool { return len(os.Args) == 2 && os.Args[1] == childArgument }

// ServeIfChild does one run and exits, if a sweep started this process for that.
func ServeIfChild(known catalogue.Catalogue) {
	if !isChild() {
		return
	}
	out := os.Stdout
	os.Stdout = os.Stderr // A collector under development may print.
	var j job
	if err := json.NewDecoder(os.Stdin).Decode(&j); err != nil {
		os.Exit(1)
	}
	go func() {
		// The sweep holds the pipe open for as long as it lives, however it dies.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	answer, err := j.do(known)
	if err != nil {
		answer.Trouble = err.Error()
	}
	_ = json.NewEncoder(out).Encode(answer) // The sweep notices a missing reply.
	os.Exit(0)
}

func (j job) do(known catalogue.Catalogue) (reply, error) {
	if build := results.NewManifest(nil).Build.ID; build != j.Build {
		return reply{}, errors.New("the program was built again during the sweep")
	}
	resolved, err := j.Config.Resolve(known)
	if err != nil {
		return reply{}, err
	}
	r, err := run.New(resolved)
	if err != nil {
		return reply{Status: results.StatusOOM, Error: err.Error(), Refused: true}, nil
	}
	if j.Dir == "" {
		stopThrashing(r.World)
	}
	ctx, cancel := context.WithTimeout(context.Background(), j.Timeout)
	defer cancel()
	restore := resolved.IdleHostCollector()
	set := r.Execute(ctx).Results
	restore()

	row := &set.Runs[0]
	row.PeakRSSBytes = run.PeakRSS()
	answer := reply{Status: row.Status, Error: row.Error, Wall: row.Wall.Or(0)}
	if j.Dir == "" {
		return answer, nil
	}
	return answer, j.store(set)
}

// store writes the results of one run, under its place in the plan.
func (j job) store(set *results.Set) error {
	own := &results.Set{Manifest: set.Manifest}
	own.Append(set, func(int) int { return j.ID })
	row := &own.Runs[0]
	row.Repeat, row.HeapFactor, row.Varied = results.Known(j.Repeat), results.KnownIf(j.Factor, j.Factor > 0), j.Varied
	err := os.MkdirAll(j.Dir, 0o777)
	if err == nil {
		err = own.Replace(j.Dir)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok { // Its path is in scratch, and will be gone.
		return fmt.Errorf("cannot store run %d: %w", j.ID, cause.Err)
	}
	return err
}
