package gclog

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text) // A Builder cannot fail.
	_ = w.Close()
	return out.String()
}

func folderOf(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRotatedSet(t *testing.T) {
	const banner = "2020-01-01 00:00:00 GC log file created gc.log.1\nOpenJDK 64-Bit Server VM (25) for linux JRE (1.8.0), built on Jan 1\n"
	for name, header := range map[string]string{"jdk8-parallel": banner, "jdk11-cms": "", "jdk17-parallel": "", "jdk21-shenandoah": ""} {
		text := recorded(t, name)
		lines := strings.SplitAfter(text, "\n")
		third := func(i int) string { return strings.Join(lines[i*len(lines)/3:(i+1)*len(lines)/3], "") }
		dir := folderOf(t, map[string]string{"gc.log.4.gz": gzipped(third(0)), "gc.log.0": header + third(1), "gc.log": header + third(2)})
		log, err := Import(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		if len(log.Runs) != 1 || len(log.Warnings) > 0 || !slices.Equal(log.Pauses, read(t, text).Pauses) {
			t.Errorf("%s rotated gives %d runs, warnings %v, or other pauses", name, len(log.Runs), log.Warnings)
		}
		if log, err = Import(t.Context(), filepath.Join(dir, "gc.log")); err != nil || !strings.Contains(log.Warnings[0].Message, "gc.log.0") {
			t.Errorf("%s: no word of the rest of the set; error %v", name, err)
		}
	}
}

func TestEachLogIsARun(t *testing.T) {
	log, err := Import(t.Context(), "testdata/jdk8-serial.log", "testdata/jdk25-g1.log", "testdata/jdk8-serial.log")
	if err != nil {
		t.Fatal(err)
	}
	if runs := log.ByRun(); len(runs) != 2 || len(runs[0].Pauses) != 15 || len(runs[1].Pauses) != 8 {
		t.Errorf("got runs %+v", log.Runs)
	}
}

func TestCutOffGzipKeepsWhatCame(t *testing.T) {
	packed := gzipped(recorded(t, "jdk11-cms"))
	log := read(t, packed[:len(packed)*3/4])
	if len(log.Pauses) == 0 || !slices.ContainsFunc(log.Warnings, func(w Warning) bool { return strings.Contains(w.Message, "compressed") }) {
		t.Errorf("%d pauses, warnings %v", len(log.Pauses), log.Warnings)
	}
}
