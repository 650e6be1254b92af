package run

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/stats"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

const runID = results.FirstRunID

func (p Plan) clock() results.Clock {
	if p.SimCores > 0 {
		return results.ClockSim
	}
	return results.ClockReal
}

// Row returns what is known of a run before it starts.
func (p Plan) Row() results.Run {
	row := results.Run{
		RunID: runID, Collector: p.Collector.Name, Workload: p.Workload.Name, Clock: p.clock(),
		Mutators: results.Known(p.Params.Mutators), HeapBytes: bytesOf(p.Heap),
		Size: results.Known(int64(p.Params.Size)), Ops: results.Known(p.Params.Ops), Seed: results.Known(p.Params.Seed),
		Verify: p.Verify != VerifyOff,
	}
	if p.Fault != nil {
		row.Fault = p.Fault.Name
	}
	return row
}

func bytesOf(n region.Bytes) results.Opt[int64] { return results.KnownIf(int64(n), n >= 0) }

func (r *Run) results(status results.Status) *results.Set {
	w, timeline, row := r.World, r.World.Timeline(), r.Row()
	set := &results.Set{Manifest: results.NewManifest(nil)}
	addTimeline(set, timeline)
	var served []stats.Requests
	latency := stats.ClosedLoopLatency
	for _, m := range w.All() {
		if served = append(served, m.Requests()); m.OpenLoop() {
			latency = stats.OpenLoopLatency
		}
	}
	if set.Latencies = latency(runID, served); len(set.Latencies) > 0 {
		row.Requests = results.Known(set.Latencies[0].Requests)
	}

	row.Options, row.Parameters = w.Options.InForce(), map[string]string{}
	for _, name := range r.Workload.Options.Names() {
		if value, read := row.Options[name]; read {
			row.Parameters[name] = value
			delete(row.Options, name)
		}
	}
	for _, fact := range r.Workload.Facts {
		row.Parameters["input."+fact.Name] = fact.Value
	}
	if r.Costs != nil {
		for op, cost := range r.Costs {
			row.Parameters["cost."+sched.Op(op).String()] = strconv.FormatInt(int64(cost), 10)
		}
	}
	workers, _ := strconv.Atoi(cmp.Or(row.Options[kit.ParallelGCThreads.Name], "1"))
	concurrent, _ := strconv.Atoi(cmp.Or(row.Options[kit.ConcGCThreads.Name], "0"))
	cores, gcCPU := w.Machine.Cores(), w.Machine.CPU(sched.Collector)
	metadata := w.Arena.TableBytes()
	if accountant, ok := r.collector.(mutator.Accountant); ok {
		metadata += accountant.MetadataBytes()
	}

	row.Status, row.Host, row.Build = status, set.Manifest.Machine.Host, set.Manifest.Build.ID
	row.GCThreads, row.ConcGCThreads, row.Cores = results.Known(workers), results.Known(concurrent), results.Known(cores)
	row.Oversubscribed = results.Known(max(workers, r.Params.Mutators+concurrent) > cores)
	row.Wall, row.CPU, row.GCCPU = results.Known(timeline.Wall), results.Known(gcCPU+w.Machine.CPU(sched.Mutator)), results.Known(gcCPU)
	row.AllocatedBytes, row.CopiedBytes, row.MetadataBytes = bytesOf(w.Allocated()), results.Known(timeline.Counters[mutator.CopiedBytes]), bytesOf(metadata)
	stats.SummarisePauses(&row, set.Pauses)
	stats.SummariseStalls(&row, set.Stalls)
	set.Runs = []results.Run{row}
	return set
}

// addTimeline leaves out what a concurrent thread began or finished after the workload had ended.
func addTimeline(set *results.Set, t *mutator.Timeline) {
	for _, p := range t.Pauses {
		if p.Start+p.Duration <= t.Wall {
			set.Pauses = append(set.Pauses, results.Pause{
				RunID: runID, GCID: p.GC, Kind: string(p.Kind), Cause: string(p.Cause),
				Start: results.Known(p.Start), Duration: p.Duration, Safepoint: results.Known(p.Safepoint),
				Predicted: results.KnownIf(p.Predicted, p.Predicted > 0), BeforeBytes: bytesOf(p.Before), AfterBytes: bytesOf(p.After),
			})
		}
	}
	slices.SortStableFunc(t.Phases, func(a, b mutator.Phase) int { return cmp.Compare(a.Start, b.Start) })
	for _, p := range t.Phases {
		if p.Start+p.Duration <= t.Wall {
			set.Phases = append(set.Phases, results.Phase{
				RunID: runID, GCID: p.GC, Phase: p.Name, Concurrent: p.Concurrent, Start: results.Known(p.Start), Duration: p.Duration,
				Objects: results.Known(p.Objects), Bytes: bytesOf(p.Bytes), Cards: results.Known(p.Cards), MutatorAllocatedBytes: bytesOf(p.Allocated),
			})
		}
	}
	for _, s := range t.Stalls {
		set.Stalls = append(set.Stalls, results.Stall{RunID: runID, Mutator: s.Mutator, Cause: string(s.Cause), Start: results.Known(s.Start), Duration: s.Duration})
	}
	for _, c := range t.Collections {
		for kind, count := range c.Roots {
			if count > 0 {
				set.Roots = append(set.Roots, results.Roots{RunID: runID, GCID: c.GC, Kind: mutator.RootKind(kind).String(), Count: count})
			}
		}
	}
	for _, s := range t.Snapshots {
		for i, r := range s.Regions {
			set.Regions = append(set.Regions, results.Region{
				RunID: runID, GCID: s.GC, Time: s.Time, Region: i, Kind: results.RegionKind(r.Kind), UsedBytes: int64(r.Used), LiveBytes: bytesOf(r.Live),
				RemsetCards: results.KnownIf(int64(r.Cards), r.Cards >= 0), Predicted: results.KnownIf(r.Predicted, r.Predicted > 0), Chosen: r.Chosen, Reason: r.Reason,
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.Counters)) {
		set.Counters = append(set.Counters, results.Counter{RunID: runID, Counter: name, Value: t.Counters[name]})
	}
}
