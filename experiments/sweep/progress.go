package sweep

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

// progress prints a line between runs, and nothing during one.
type progress struct {
	out            io.Writer
	period, silent time.Duration // Silent is how long the runs since the last line took.
	done, total    int
	// The time left takes each cell to last as long as it last did, or else as long as the mean run.
	left      map[int]int // Runs, by cell.
	took      map[int]time.Duration
	foreseen  time.Duration // For the runs that are left of cells in took.
	unseen    int           // The other runs that are left.
	spent     time.Duration
	spentRuns int
}

func newProgress(options Options) *progress {
	return &progress{out: cmp.Or(options.Progress, io.Discard), period: options.ProgressPeriod, left: map[int]int{}, took: map[int]time.Duration{}}
}

func (p *progress) say(format string, args ...any) { fmt.Fprintf(p.out, format+"\n", args...) }

func (p *progress) begin(dir string, total int, due []plan.Run) {
	p.done, p.total, p.unseen = total-len(due), total, len(due)
	for _, r := range due {
		p.left[r.Cell]++
	}
	switch {
	case total == 0:
		p.say("this shard has no runs: the plan has fewer comparisons than there are shards")
	case len(due) == 0:
		p.say("all %d runs in %s were done before; to measure again, give --out a new folder", total, dir)
	case p.done > 0:
		p.say("going on in %s: %d of %d runs are done", dir, p.done, total)
	default:
		p.say("%d runs into %s", total, dir)
	}
}

// timeLeft counts a run of a cell as done.
func (p *progress) timeLeft(cell int, took time.Duration) time.Duration {
	before, seen := p.took[cell]
	if !seen {
		p.unseen -= p.left[cell]
	}
	p.foreseen += took*time.Duration(p.left[cell]-1) - before*time.Duration(p.left[cell])
	p.left[cell]--
	p.took[cell], p.spent, p.spentRuns = took, p.spent+took, p.spentRuns+1
	return p.foreseen + p.spent/time.Duration(p.spentRuns)*time.Duration(p.unseen)
}

func (p *progress) finish(r plan.Run, answer reply, took time.Duration) {
	p.done++
	left := p.timeLeft(r.Cell, took)
	if p.silent += took; p.silent < p.period && answer.Status == results.StatusOK {
		return
	}
	p.silent = 0
	what := fmt.Sprintf("%s: %s", answer.Status, answer.Error)
	if answer.Status == results.StatusOK {
		if what = fmt.Sprintf("ok, %.0f ms", answer.Wall.Seconds()*1000); r.Config.SimCores > 0 {
			what += " simulated"
		}
	}
	p.say("[%*d/%d, %v left] run %d, %s on %s, %v: %s", len(fmt.Sprint(p.total)), p.done, p.total,
		left.Round(time.Second), r.ID, r.Config.Workload, r.Config.Collector, r.Config.Heap, what)
}
