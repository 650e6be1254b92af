package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/gcrig/gcrig/experiments/run"
)

// progressPeriod is long, since each update takes a core from the run for a moment.
const progressPeriod = 250 * time.Millisecond

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// sweepPeriod lets a sweep print every run on a terminal, and little in a log.
func sweepPeriod() time.Duration {
	if onTerminal() {
		return 0
	}
	return 15 * time.Second
}

// showProgress shows what a run has allocated, on a terminal, until stop is called.
func showProgress(r *run.Run) (stop func()) {
	if !onTerminal() {
		return func() {}
	}
	bar := progressbar.NewOptions64(-1, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionClearOnFinish(),
		progressbar.OptionSpinnerType(14), progressbar.OptionSetSpinnerChangeInterval(0))
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for tick := time.Tick(progressPeriod); ; {
			bar.Describe(fmt.Sprintf("%s on %s: %s allocated, %d pauses",
				r.Workload.Name, r.Collector.Name, mebibytes(int64(r.World.Allocated())), r.World.PauseCount()))
			select {
			case <-tick:
			case <-quit:
				_ = bar.Finish()
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}

// countingBar shows, on a terminal, how many of n things are done.
func countingBar(n int) *progressbar.ProgressBar {
	return progressbar.NewOptions(n, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetVisibility(onTerminal()),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(progressPeriod), progressbar.OptionClearOnFinish())
}
