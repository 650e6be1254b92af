// Package sweep runs a plan into a results folder: a fresh process for each run,
// and a journal from which the same command goes on after any interruption.
//
//	p, err := plan.Parse(known, "g1.toml", text, "claim")
//	set, err := sweep.Run(ctx, p, sweep.Options{Dir: dir})
//
// The processes are copies of the calling program, so its main, or its TestMain,
// must begin with [ServeIfChild]. Package cli does.
package sweep

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
	"github.com/gcrig/gcrig/region"
)

//go:embed default.toml
var defaultPlan []byte

// DefaultPlan compares the main collectors in about a minute.
func DefaultPlan(known catalogue.Catalogue) (*plan.Plan, error) {
	return plan.Parse(known, "default.toml", defaultPlan)
}

// Sweep is a plan that has been checked.
type Sweep struct {
	Runs []plan.Run

	plan        *plan.Plan
	comparisons int
	fingerprint string
	manifest    results.Manifest
}

// Options says where and how a sweep runs.
type Options struct {
	Dir      string    // New, empty, or that of an earlier start of the same sweep.
	Shard    Shard     // The zero Shard is the whole sweep.
	Report   bool      // Write the report once all runs are there.
	Progress io.Writer // It may be nil.
	// ProgressPeriod is the least time between lines about runs that went well.
	ProgressPeriod time.Duration
}

// Run checks a plan, does the runs that its folder lacks, and returns the results.
// A run that fails is a row, not an error: see [Sweep.Check].
func Run(ctx context.Context, p *plan.Plan, options Options) (*results.Set, error) {
	s, err := New(p)
	if err != nil {
		return nil, err
	}
	missing, err := s.Execute(ctx, options)
	if err != nil {
		return nil, err
	}
	if missing > 0 {
		return nil, fmt.Errorf("%d runs are left to other shards", missing)
	}
	return results.Read(options.Dir)
}

// trialHeap stands in for a heap that is not known until the minimum is.
const trialHeap = 1 * region.GiB

// New expands a plan, and sets up each of its settings once to find any that would be refused.
func New(p *plan.Plan) (*Sweep, error) {
	runs, err := p.Runs()
	if err != nil {
		return nil, err
	}
	s, hash, tried := &Sweep{Runs: runs, plan: p, manifest: results.NewManifest(nil)}, sha256.New(), map[string]bool{}
	for _, r := range runs {
		s.comparisons = max(s.comparisons, r.Comparison+1)
		if fmt.Fprintln(hash, r, r.Timeout); r.Minimum != nil {
			fmt.Fprintln(hash, plan.Describe(*r.Minimum))
		}
		trial := r.Config
		if trial.Seed = nil; r.Factor > 0 {
			trial.Heap = trialHeap
		}
		if key := plan.Describe(trial); !tried[key] {
			tried[key] = true
			resolved, err := trial.Resolve(p.Known)
			if err == nil {
				err = resolved.Check()
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %v: %w", p.Name(), r, err)
			}
			fmt.Fprintln(hash, resolved.Workload.Facts)
		}
	}
	s.fingerprint = fmt.Sprintf("%.8x", hash.Sum(nil))
	return s, nil
}

// DefaultDir names a folder after the plan and the build, so that the same command finds it again.
func (s *Sweep) DefaultDir() string {
	name := filepath.Base(s.plan.Name())
	id := sha256.Sum256([]byte(s.fingerprint + s.manifest.Build.ID))
	return filepath.Join("results", "runs", fmt.Sprintf("sweep-%s-%.4x", strings.TrimSuffix(name, filepath.Ext(name)), id))
}

// ErrFailed is in the chain of an error that points to a bug in a collector or a workload.
var ErrFailed = errors.New("a check failed")

// Check returns an error if a run crashed or was corrupt, or if two that did the same work disagree.
func (s *Sweep) Check(rows []results.Run) error {
	type work struct {
		comparison int
		seed       results.Opt[uint64]
	}
	answers := map[work]results.Run{}
	for _, row := range rows {
		if row.Status == results.StatusCrashed || row.Status == results.StatusCorrupt {
			return fmt.Errorf("%w: run %d (%s on %s) has the status %s: %s", ErrFailed, row.RunID, row.Workload, row.Collector, row.Status, row.Error)
		}
		i := row.RunID - results.FirstRunID
		if !row.Checksum.IsKnown() || i < 0 || i >= len(s.Runs) {
			continue
		}
		w := work{s.Runs[i].Comparison, row.Seed}
		if other, seen := answers[w]; seen && other.Checksum != row.Checksum {
			return fmt.Errorf("%w: runs %d (%s) and %d (%s) did the same work, but their checksums differ",
				ErrFailed, other.RunID, other.Collector, row.RunID, row.Collector)
		}
		answers[w] = row
	}
	return nil
}
