package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/shirou/gopsutil/v4/mem"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gcrig": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Condition: smallMachine, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"exits": exits, "refused": refused, "interrupt": interrupt, "replay": replay,
	}})
}

// smallMachine is the scripts' one condition: the machine cannot back the largest heap.
func smallMachine(string) (bool, error) {
	memory, err := mem.VirtualMemory()
	return err == nil && memory.Total < 31<<30, err
}

// exits STATUS ARGS... runs gcrig and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	checkStatus(ts, ts.Exec("gcrig", args[1:]...), args[0])
}

func checkStatus(ts *testscript.TestScript, err error, want string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

// refused PATTERN ARGS... checks that gcrig exits 2 and prints one line, which matches.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	checkStatus(ts, ts.Exec("gcrig", args[1:]...), "2")
	if ts.ReadFile("stdout") != "" || !regexp.MustCompile(`^gcrig: .*`+args[0]+`.*\n$`).MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("want only one line, with %q", args[0])
	}
}

// interrupt DIR ARGS... sends Ctrl-C to gcrig once it has made its results folder.
func interrupt(ts *testscript.TestScript, _ bool, args []string) {
	dir := ts.MkAbs(args[0])
	cmd := exec.Command("gcrig", append(args[1:], "--out", dir)...)
	cmd.Stdout, cmd.Stderr = ts.Stdout(), ts.Stderr()
	ts.Check(cmd.Start())
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
	}
	ts.Check(cmd.Process.Signal(os.Interrupt))
	checkStatus(ts, cmd.Wait(), "130")
}

// replay runs the command that the last one printed, which must fail as it did.
func replay(ts *testscript.TestScript, _ bool, _ []string) {
	found := ts.ReadFile("stdout")
	_, command, _ := strings.Cut(found, "Replay: ")
	if checkStatus(ts, ts.Exec("gcrig", strings.Fields(command)[1:]...), "1"); ts.ReadFile("stdout") != found {
		ts.Fatalf("the replay differs")
	}
}
