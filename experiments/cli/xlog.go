package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcrig/gcrig/experiments/gclog"
	"github.com/gcrig/gcrig/experiments/results"
)

// takeLogs removes the flags that ask for a GC log and returns them. It fails if one's file could not be written.
func (f *jvmFlags) takeLogs(out string) (logs []gclog.Option, err error) {
	var others jvmFlags
	for _, flag := range *f {
		switch {
		case flag == "-verbose:gc":
			flag = "-Xlog:gc"
		case strings.EqualFold(flag, "-XX:+PrintGCDetails"):
			return nil, fmt.Errorf("%s is for JDK 8's log, which gcrig does not write: use -Xlog:gc*", flag)
		case !strings.HasPrefix(flag, "-Xlog"):
			others = append(others, flag)
			continue
		}
		log, err := gclog.ParseOption(flag)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(logs, func(other gclog.Option) bool { return other.File == log.File }) {
			return nil, fmt.Errorf("%s: another -Xlog has the same output", flag)
		}
		if err := checkLogFile(log.File, out); err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		logs = append(logs, log)
	}
	*f = others
	return logs, nil
}

// checkLogFile allows a file in the results folder out, which is yet to be made.
func checkLogFile(file, out string) error {
	if file == "" {
		return nil
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists, and results are never overwritten: choose a new file", file)
	}
	if dir := filepath.Dir(file); dir != filepath.Clean(out) {
		_, err := os.Stat(dir)
		return err
	}
	return nil
}

func writeLogs(stdout io.Writer, logs []gclog.Option, set *results.Set) error {
	for _, log := range logs {
		write := func(w io.Writer) error { return gclog.Write(w, set, log.Details) }
		var err error
		if log.File == "" {
			err = write(stdout)
		} else {
			err = results.WriteFile(log.File, write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
