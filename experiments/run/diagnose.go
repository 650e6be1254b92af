package run

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/collector/restless"
	"github.com/gcrig/gcrig/experiments/results"
	"github.com/gcrig/gcrig/mutator"
	"github.com/gcrig/gcrig/region"
	"github.com/gcrig/gcrig/sched"
)

// memoryFault is the panic of a bad access to the arena.
type memoryFault interface {
	error
	Addr() uintptr
}

// Diagnose gives the status of a world that ended with err, and an error that a user can act on.
func Diagnose(w *mutator.World, err error) (results.Status, error) {
	if oom, ok := errors.AsType[*mutator.OutOfMemory](err); ok {
		return results.StatusOOM, oom
	}
	if _, ok := errors.AsType[*verify.Failure](err); ok {
		return results.StatusCorrupt, err
	}
	switch {
	case err == nil:
		return results.StatusOK, nil
	case errors.Is(err, context.Canceled):
		return results.StatusInterrupted, errors.New("interrupted")
	case errors.Is(err, context.DeadlineExceeded):
		return results.StatusTimeout, errors.New("the time limit was reached")
	}
	p, ok := errors.AsType[*sched.Panic](err)
	if !ok {
		return results.StatusCrashed, err
	}
	status, cause := results.StatusCrashed, p.Cause
	if fault, ok := errors.AsType[memoryFault](cause); ok {
		switch r, inside := w.Arena.Locate(fault.Addr()); {
		case !inside:
			status, cause = results.StatusCorrupt, errors.New("a reference that leads outside the heap was followed")
		case r < region.Origin:
			cause = errors.New("a nil reference was followed")
		default:
			cause = fmt.Errorf("%w: it was followed", restless.ErrStale)
		}
	}
	if errors.Is(cause, restless.ErrStale) || errors.Is(cause, region.ErrUnwalkable) {
		status = results.StatusCorrupt
	}
	return status, fmt.Errorf("%s: %w%s", p.Thread, cause, culprit(p.Stack))
}

var (
	frame    = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t.*/([^/]+/[^/]+\.go:\d+)`)
	plumbing = regexp.MustCompile(`^(runtime|panic)|/gcrig/(sched|region|mutator|collector/restless)\.`)
)

// culprit names the innermost line of a stack that belongs to a workload or a collector.
func culprit(stack []byte) string {
	for _, match := range frame.FindAllSubmatch(stack, -1) {
		if !plumbing.Match(match[1]) {
			return fmt.Sprintf(" (at %s)", match[2])
		}
	}
	return ""
}
