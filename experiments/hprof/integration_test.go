//go:build integration

package hprof

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func tool(name string) string { return filepath.Join(os.Getenv("JDKS"), "25", "bin", name) }

func output(t *testing.T, name string, args ...string) string {
	out, err := exec.Command(tool(name), args...).CombinedOutput()
	if err != nil {
		t.Fatal(err, string(out))
	}
	return string(out)
}

// TestRealPrograms compares dumps of three programs with the JVM's own class
// histogram. It needs JDK 25 in $JDKS/25, and leaves the dumps in $DUMPS if that is set.
func TestRealPrograms(t *testing.T) {
	const source = "../../scripts/peers/Workloads.java"
	scratch := t.TempDir()
	output(t, "javac", "-d", scratch, "testdata/Hold.java")
	for name, args := range map[string][]string{
		"javac":   {"-processorpath", scratch, "-processor", "Hold", "-d", scratch, source},
		"javadoc": {"-docletpath", scratch, "-doclet", "Hold$Doclet", "-quiet", "-private", "-d", scratch, source},
		"jshell":  {"--execution", "local", "-s", "-J-Djava.util.prefs.userRoot=" + scratch},
	} {
		t.Run(name, func(t *testing.T) {
			pid := hold(t, name, args)
			file := filepath.Join(cmp.Or(os.Getenv("DUMPS"), scratch), name+".hprof.gz")
			histogram(t, pid) // The first loads classes, and lets cleaners run.
			before := histogram(t, pid)
			output(t, "jcmd", pid, "GC.heap_dump", "-gz=1", "-overwrite", file)
			after := histogram(t, pid)
			g, err := ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			compare(t, g, before, after)
		})
	}
}

// hold starts a tool, and returns its process id once it stands still.
func hold(t *testing.T, name string, args []string) string {
	// These options give objects gcrig's sizes, and leave no fillers among them.
	options := strings.Fields("-J-XX:+UseCompactObjectHeaders -J-XX:+UseSerialGC -J-XX:MarkSweepDeadRatio=0 -J-Xmx1g -J-Xshare:off")
	cmd := exec.CommandContext(t.Context(), tool(name), append(options, args...)...)
	stdin, _ := cmd.StdinPipe() // Start reports any error.
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // The context has killed it.
	_, _ = io.WriteString(stdin, `System.out.println("hold" + "ing"); Thread.sleep(1000000);`+"\n")
	for lines := bufio.NewScanner(stdout); !strings.Contains(lines.Text(), "holding"); {
		if !lines.Scan() {
			t.Fatal(name, " ended early")
		}
	}
	return fmt.Sprint(cmd.Process.Pid)
}

func histogram(t *testing.T, pid string) map[string]ClassCount {
	rows := map[string]ClassCount{}
	for line := range strings.Lines(output(t, "jcmd", pid, "GC.class_histogram")) {
		var rank int
		var row ClassCount
		if _, err := fmt.Sscanf(line, "%d: %d %d %s", &rank, &row.Instances, &row.Bytes, &row.Name); err == nil {
			rows[row.Name] = ClassCount{row.Name, rows[row.Name].Instances + row.Instances, rows[row.Name].Bytes + row.Bytes}
		}
	}
	return rows
}

// compare checks every class whose count was the same before and after the dump.
func compare(t *testing.T, g *Graph, before, after map[string]ClassCount) {
	got := map[string]ClassCount{}
	for _, row := range g.Histogram() {
		got[row.Name] = row
	}
	var classes, objects int
	var gotBytes, wantBytes int64
	for name, want := range before {
		if after[name] != want {
			continue
		}
		if got[name].Instances != want.Instances {
			t.Errorf("%s: %d instances, but the JVM counts %d", name, got[name].Instances, want.Instances)
		}
		classes, objects = classes+1, objects+want.Instances
		if name != "java.lang.Class" { // A dump leaves out its own fields.
			gotBytes, wantBytes = gotBytes+got[name].Bytes, wantBytes+want.Bytes
		}
	}
	ratio := float64(gotBytes) / float64(wantBytes)
	t.Logf("%d of %d classes and %d of %d objects compared; bytes %.4f of the JVM's", classes, len(before), objects, g.Len(), ratio)
	if objects < g.Len()*99/100 || ratio < 0.99 || ratio > 1.01 {
		t.Error("too few objects were compared, or their sizes differ")
	}
}
