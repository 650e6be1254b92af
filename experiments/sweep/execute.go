package sweep

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

// Execute does the runs of a shard that the folder lacks. Whichever process finds
// all runs done writes the tables; until then, missing counts those that are not.
// If ctx ends first, the error is that of ctx.
func (s *Sweep) Execute(ctx context.Context, options Options) (missing int, err error) {
	f, err := s.open(ctx, options.Dir)
	if err != nil {
		return 0, err
	}
	own := slices.DeleteFunc(slices.Clone(s.Runs), func(r plan.Run) bool { return !options.Shard.Has(r) })
	claims := map[int]*flock.Flock{}
	for _, r := range own {
		if claims[lane(r)] == nil {
			if claims[lane(r)], err = f.claim(lane(r)); err != nil {
				return 0, err
			}
			defer claims[lane(r)].Close() //nolint:errcheck // Nothing was written.
		}
	}
	progress := newProgress(options)
	var due []plan.Run
	if err := f.locked(ctx, func() (err error) {
		due, err = s.due(f, own, progress)
		return err
	}); err != nil {
		return 0, err
	}
	progress.begin(f.dir, len(own), due)

	if slices.ContainsFunc(due, func(r plan.Run) bool { return r.Config.SimCores == 0 }) {
		host := f.newLock(fmt.Sprintf("host-%x", s.manifest.Machine.Host))
		defer host.Close() //nolint:errcheck // Nothing was written.
		if alone, _ := host.TryLock(); !alone {
			progress.say("warning: another shard is timing runs on this host, and each will disturb the other's times")
		}
	}
	if err = s.setHeaps(ctx, f, due, progress); err != nil {
		return 0, err
	}
	for i := 0; i < len(due) && err == nil; i++ {
		err = s.do(ctx, f, due[i], progress)
	}
	if ctx.Err() != nil {
		// What was measured so far can be looked at.
		_, err := s.merge(context.WithoutCancel(ctx), f, options.Shard.Count == 0, false)
		return 0, errors.Join(ctx.Err(), err)
	}
	if err == nil {
		missing, err = s.merge(ctx, f, false, options.Report)
	}
	if err != nil {
		return 0, fmt.Errorf("%w; no finished run is lost, and the same command goes on once that is put right", err)
	}
	return missing, nil
}

// due returns those of runs that are still to do. A comparison that another host
// left unfinished starts again, since times from two hosts do not compare.
func (s *Sweep) due(f *folder, runs []plan.Run, progress *progress) ([]plan.Run, error) {
	finished, err := f.finished()
	if err != nil || f.Complete {
		return nil, err
	}
	unfinished := map[int]bool{}
	for _, r := range runs {
		unfinished[r.Comparison] = unfinished[r.Comparison] || !finished[r.ID]
	}
	aside, moved := filepath.Join(f.dir, asideFolder, time.Now().Format("20060102-150405.000")), 0
	for _, r := range runs {
		if !finished[r.ID] || !unfinished[r.Comparison] {
			continue
		}
		one, err := f.read(r.ID)
		if err != nil {
			return nil, err
		}
		if one.Manifest.Machine.Host == s.manifest.Machine.Host {
			continue
		}
		if err := move(f.entry(r.ID), filepath.Join(aside, fmt.Sprint(r.ID))); err != nil {
			return nil, err
		}
		finished[r.ID], moved = false, moved+1
	}
	if moved > 0 {
		progress.say("a comparison stays on one host, so %d runs from another are done again; they are kept in %s", moved, aside)
	}
	return slices.DeleteFunc(slices.Clone(runs), func(r plan.Run) bool { return finished[r.ID] }), nil
}

// setHeaps gives each run its heap. Each minimum is searched for once; if two shards find one, the first counts.
func (s *Sweep) setHeaps(ctx context.Context, f *folder, runs []plan.Run, progress *progress) error {
	for i, r := range runs {
		if r.Factor == 0 {
			continue
		}
		key := plan.Describe(*r.Minimum)
		if f.MinHeaps[key] == 0 {
			progress.say("searching for the minimum heap of %s", key)
			found, err := s.findMinimum(ctx, r)
			if err != nil {
				return err
			}
			if err := f.locked(ctx, func() error {
				if f.MinHeaps[key] == 0 {
					f.MinHeaps[key] = found
				}
				return f.save()
			}); err != nil {
				return err
			}
			progress.say("the minimum heap is %v", f.MinHeaps[key])
		}
		runs[i].Config.Heap = multiple(f.MinHeaps[key], r.Factor)
	}
	return nil
}

// do puts one run in the journal, whatever its status.
func (s *Sweep) do(ctx context.Context, f *folder, r plan.Run, progress *progress) error {
	start := time.Now()
	j := job{Run: r, Build: s.manifest.Build.ID, Dir: f.newScratch()}
	o, err := launch(ctx, j)
	switch {
	case err != nil, o.stored:
	case o.Refused && r.Factor == 0: // The plan's check passed it, so the machine is at fault.
		err = fmt.Errorf("%v: %s", r, o.Error)
	default:
		err = s.storeFailure(f, j, o)
	}
	if err == nil {
		err = move(j.Dir, f.entry(r.ID))
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(j.Dir))
	}
	progress.finish(r, o.reply, time.Since(start))
	return nil
}

// storeFailure writes the row of a run that could not write its own.
func (s *Sweep) storeFailure(f *folder, j job, o outcome) error {
	resolved, err := j.Config.Resolve(s.plan.Known)
	if err != nil {
		return err
	}
	row := resolved.Row()
	row.Status, row.Error, row.Host, row.Build = o.Status, o.Error, s.manifest.Machine.Host, s.manifest.Build.ID
	row.Cores, row.Parameters = results.KnownIf(j.Config.SimCores, j.Config.SimCores > 0), map[string]string{}
	if workers, err := strconv.Atoi(resolved.Options[kit.ParallelGCThreads.Name]); err == nil {
		row.GCThreads = results.Known(workers)
	}
	for name, value := range resolved.Options {
		if resolved.Workload.Options.Find(name) != nil {
			row.Parameters[name] = value
		}
	}
	if len(o.output) > 0 {
		log := filepath.Join(logsFolder, fmt.Sprintf("run-%d.txt", j.ID))
		row.Error += "; see " + log
		if err := os.MkdirAll(filepath.Join(f.dir, logsFolder), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(f.dir, log), o.output, 0o666); err != nil {
			return err
		}
	}
	return j.store(&results.Set{Manifest: s.manifest, Runs: []results.Run{row}})
}
