//go:build integration

package gclog

import (
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestPublicLogs reads the logs that $GC_LOGS/expected.csv lists.
func TestPublicLogs(t *testing.T) {
	dir := os.Getenv("GC_LOGS")
	table, err := os.ReadFile(filepath.Join(dir, "expected.csv"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%d rows, error %v", len(rows), err)
	}
	for _, row := range rows[1:] {
		log, err := Import(t.Context(), filepath.Join(dir, row[0]))
		if err != nil {
			t.Fatal(err)
		}
		run := log.Runs[0]
		got := fmt.Sprintf("%s %v %.4f %.4f", run.Collector, run.Pauses, run.PauseTotal.Or(0).Seconds()*1000, run.PauseMax.Or(0).Seconds()*1000)
		if want := strings.ToLower(strings.Join(row[1:], " ")); got != want {
			t.Errorf("%s: got %s, want %s", row[0], got, want)
		}
	}
}

// collectionSafepoint matches the JVM's own record of a safepoint that was
// called for a collection. It is the oracle: the JVM keeps it apart from its GC log.
var collectionSafepoint = regexp.MustCompile(`(?m)(?:Safepoint "|Entering safepoint region: |^\d+\.\d+: )` +
	`(?:\w*(?:Collect|GC|Allocation|IncCollectionPause|G1Pause|G1Concurrent|CMS_)\w*|[XZ](?:Mark|Relocate)\w+|Shenandoah\w+)`)

// TestFreshLogs runs the standard workloads on each JDK in $JDKS, a folder of homes named by version.
func TestFreshLogs(t *testing.T) {
	home := func(version int) string { return filepath.Join(os.Getenv("JDKS"), strconv.Itoa(version), "bin") }
	classes := t.TempDir()
	if out, err := exec.Command(filepath.Join(home(8), "javac"), "-d", classes, "../../scripts/peers/Workloads.java").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	cases := []string{"trees 1 14 2", "topdown 1 13 8", "cache 1 8000 200000", "splay 1 5000 200000", "graph 1 20000 2000000", "queue 1 50000 3000000", "fragment 1 2000 60000"}
	turn := 0
	for _, version := range []int{8, 11, 17, 21, 25} {
		for _, c := range collectors[:6] {
			if c.name == cms && version > 11 || (c.name == zgc || c.name == shenandoah) && version <= 11 {
				continue
			}
			turn++
			work := strings.Fields(cases[turn%len(cases)] + " 1")
			file := filepath.Join(t.TempDir(), "gc.log")
			args := []string{"-Xlog:gc*,safepoint:file=" + file}
			if version == 8 {
				args = []string{"-Xloggc:" + file, "-XX:+PrintGCDetails", "-XX:+PrintGCApplicationStoppedTime", "-XX:+PrintSafepointStatistics", "-XX:PrintSafepointStatisticsCount=1"}
			}
			args = append(args, "-XX:"+strings.TrimSuffix(c.option, "GC")+"GC", "-Xmx48m", "-cp", classes, "Workloads")
			out, err := exec.Command(filepath.Join(home(version), "java"), append(args, work...)...).CombinedOutput()
			if err != nil {
				t.Fatal(err, string(out))
			}
			t.Run(fmt.Sprint(version, c.name, work[0]), func(t *testing.T) { checkFresh(t, file, c.name, out) })
		}
	}
}

func checkFresh(t *testing.T, file, collector string, output []byte) {
	log, err := Import(t.Context(), file)
	text, _ := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if run := log.Runs[0]; len(log.Runs) != 1 || run.Collector != collector || run.HeapBytes.Or(0) != 48<<20 {
		t.Errorf("got %+v", log.Runs)
	}
	waited := 0 // pauses that opened a safepoint
	for _, p := range log.Pauses {
		if !p.Start.IsKnown() || p.Duration <= 0 || p.Duration > 10*time.Second {
			t.Errorf("pause %+v", p)
		}
		if p.Safepoint.Or(0) > 0 {
			waited++
		}
	}
	// A safepoint may find no collection needed, and the JVM may exit within one.
	want := len(collectionSafepoint.FindAll(append(text, output...), -1))
	if waited == 0 || waited > want || waited < want*9/10-1 || len(log.Warnings) > 1 {
		t.Errorf("%d of %d pauses opened a safepoint, but the JVM counts %d; warnings %v", waited, len(log.Pauses), want, log.Warnings)
	}
}
