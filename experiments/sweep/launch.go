package sweep

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/gcrig/gcrig/experiments/results"
)

const (
	// killDelay is what a child has, beyond its time limit and a tenth, to set up and to store its results.
	killDelay = 10 * time.Second
	// signalDelay is how long a dead child waits to be called crashed: Ctrl-C, or a
	// kill of every process, may reach it a moment before it reaches the sweep.
	signalDelay = 500 * time.Millisecond
	// maxOutput is the bytes kept of what a child prints.
	maxOutput = 1 << 20
)

// outcome is how a child ended.
type outcome struct {
	reply
	stored bool   // It left results.
	output []byte // What it printed, if it crashed.
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxOutput-len(*h))]...)
	return len(p), nil
}

var lastWords = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

// launch does a job in a fresh process. An error means that the job says nothing about the run.
func launch(ctx context.Context, j job) (outcome, error) {
	if isChild() {
		return outcome{}, errors.New("a program that sweeps must begin with sweep.ServeIfChild")
	}
	program, err := os.Executable()
	if err != nil {
		return outcome{}, err
	}
	limited, cancel := context.WithTimeout(ctx, j.Timeout+j.Timeout/10+killDelay)
	defer cancel()
	var answer bytes.Buffer
	var output head
	cmd := exec.CommandContext(limited, program, childArgument)
	cmd.Stdout, cmd.Stderr = &answer, &output
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return outcome{}, fmt.Errorf("cannot start a run: %w", err)
	}
	_ = json.NewEncoder(lifeline).Encode(j) // Wait tells if the child has gone.
	_ = cmd.Wait()                          // So does its state.

	var o outcome
	switch replied := json.Unmarshal(answer.Bytes(), &o.reply) == nil; {
	case replied && o.Trouble != "":
		return o, errors.New(o.Trouble)
	case replied:
		o.stored = !o.Refused
		return o, nil
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		o.Status, o.Error = results.StatusTimeout, "the time limit was reached, and the run had to be killed"
		return o, ctx.Err()
	}
	select {
	case <-ctx.Done():
	case <-time.After(signalDelay):
	}
	o.Status, o.output = results.StatusCrashed, output
	o.Error = fmt.Sprintf("the process ended with %v", cmd.ProcessState)
	if words := lastWords.Find(output); words != nil {
		o.Error += ": " + string(words)
	}
	return o, ctx.Err()
}
