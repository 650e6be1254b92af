package sweep

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// jobScript runs one shard. Slurm numbers an array's tasks as --array says, from 1.
const jobScript = `#!/bin/sh
#SBATCH --job-name=gcrig-sweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --exclusive
#SBATCH --array=1-%[1]d
exec %[2]s --shard "$SLURM_ARRAY_TASK_ID/%[1]d"
`

// Submit sends the sweep to Slurm as an array of at most the given shards, and
// returns the job's ID. The folder must be one that the nodes share. The tasks run
// copies of the program and the plan, so neither changes under them. Arguments
// go to sbatch, where they override the script.
func (s *Sweep) Submit(ctx context.Context, dir string, shards int, arguments []string) (jobID string, err error) {
	sbatch, err := exec.LookPath("sbatch")
	if err != nil {
		return "", fmt.Errorf("cannot submit to Slurm: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	f, err := s.open(ctx, dir)
	if err != nil {
		return "", err
	}
	if f.Complete {
		return "", fmt.Errorf("all runs in %s are done: to measure again, choose a new folder", dir)
	}
	program, script := f.work("gcrig"), filepath.Join(dir, "slurm.sh")
	planPath, err := s.stablePlan(dir)
	if err != nil {
		return "", err
	}
	command := shellescape.QuoteCommand([]string{program, "sweep", planPath, "--out", dir})
	if err := f.locked(ctx, func() error {
		if err := os.MkdirAll(filepath.Join(dir, logsFolder), 0o777); err != nil {
			return err
		}
		if err := copyProgram(program); err != nil {
			return err
		}
		return writeBytes(script, fmt.Appendf(nil, jobScript, min(shards, s.Shards()), command))
	}); err != nil {
		return "", err
	}
	logs := filepath.Join(dir, logsFolder)
	output := "--output=" + filepath.Join(strings.ReplaceAll(logs, "%", "%%"), "slurm-%A_%a.txt")
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, sbatch, slices.Concat([]string{"--parsable", output}, arguments, []string{script})...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	switch jobID, _, _ = strings.Cut(strings.TrimSpace(string(out)), ";"); {
	case err == nil:
		return jobID, nil
	case ctx.Err() != nil:
		return jobID, ctx.Err()
	case jobID != "": // It waited for the job.
		return jobID, fmt.Errorf("%w: a task of Slurm job %s failed; see %s", ErrFailed, jobID, logs)
	}
	return "", fmt.Errorf("sbatch failed (%w): %s", err, strings.Join(strings.Fields(complaint.String()), " "))
}

// stablePlan returns the folder's copy of the plan or, if the plan has inputs, which are found beside it, the original.
func (s *Sweep) stablePlan(dir string) (string, error) {
	for _, r := range s.Runs {
		if r.Config.Input != "" {
			return filepath.Abs(s.plan.Name())
		}
	}
	return filepath.Join(dir, planFile), nil
}

// copyProgram leaves a copy that is there: the folder takes only one build, and a task may be running it.
func copyProgram(path string) error {
	if _, err := os.Stat(path); err != nil {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		program, err := os.ReadFile(self)
		if err != nil {
			return err
		}
		if err := writeBytes(path, program); err != nil {
			return err
		}
	}
	return os.Chmod(path, 0o755)
}
