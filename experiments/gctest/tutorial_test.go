package gctest_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const tutorialDir = "../../docs/tutorial"

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// block is a fenced block of the tutorial's page. A listing names its file after its language.
type block struct{ language, file, text string }

func blocks(t *testing.T) (all []block) {
	t.Helper()
	for _, m := range regexp.MustCompile("(?ms)^```(\\w+) ?(\\S*)\n(.*?)^```$").FindAllStringSubmatch(read(t, tutorialDir+".md"), -1) {
		all = append(all, block{m[1], m[2], m[3]})
	}
	return all
}

// listings returns the files that a reader would have after typing in the page.
func listings(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, b := range blocks(t) {
		if b.file != "" {
			files[b.file] = strings.TrimPrefix(files[b.file]+"\n"+b.text, "\n")
		} else if b.language == "go" {
			t.Errorf("a listing names no file:\n%s", b.text)
		}
	}
	return files
}

// execute runs a command in dir, and returns its standard output. The error has its standard error.
func execute(t *testing.T, dir string, words ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	printed, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%v: %w\n%s%s", words, err, printed, &complaints)
	}
	return string(printed), err
}

func succeed(t *testing.T, dir string, words ...string) string {
	t.Helper()
	printed, err := execute(t, dir, words...)
	if err != nil {
		t.Fatal(err)
	}
	return printed
}

func TestTheTutorialListsItsFiles(t *testing.T) {
	listed := listings(t)
	entries, err := os.ReadDir(tutorialDir)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if ext := filepath.Ext(name); ext == ".go" || ext == ".toml" {
			if listed[name] != read(t, filepath.Join(tutorialDir, name)) {
				t.Errorf("the page's listings of %s differ from the file", name)
			}
			delete(listed, name)
		}
	}
	for name := range listed {
		t.Errorf("the page lists %s, which is not there", name)
	}
}

// Comments and blank lines count.
func TestTheTutorialIsShortAndSafe(t *testing.T) {
	page := read(t, tutorialDir+".md")
	for name, most := range map[string]int{"cheney.go": 80, "snapshot.go": 200, "ring.go": 40, "cautious.go": 15, "main.go": 20} {
		text := read(t, filepath.Join(tutorialDir, name))
		lines := strings.Count(text, "\n")
		if lines > most {
			t.Errorf("%s has %d lines, and may have %d", name, lines, most)
		}
		if !regexp.MustCompile(fmt.Sprintf("(?m)^\\| `%s` .* %d \\|$", name, lines)).MatchString(page) {
			t.Errorf("the page should say that %s has %d lines", name, lines)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if spec.Path.Value == `"unsafe"` {
				t.Errorf("%s imports unsafe", name)
			}
		}
	}
}

// The integration test follows the whole page.
func TestTheTutorialRuns(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "mygc.exe")
	succeed(t, tutorialDir, "go", "build", "-ldflags=-s -w", "-o", program)
	checksums := map[string]bool{}
	for _, collector := range []string{"serial", "cheney", "snapshot", "g1-cautious"} {
		printed := succeed(t, dir, program, "run", "--collector", collector, "--workload", "ring", "--ops", "100000", "--verify")
		checksums[checksumIn(t, printed)] = true
	}
	if len(checksums) != 1 {
		t.Errorf("the collectors disagree: %v", checksums)
	}
}

func checksumIn(t *testing.T, printed string) string {
	t.Helper()
	checksum := regexp.MustCompile(`0x[0-9a-f]{16}`).FindString(printed)
	if checksum == "" {
		t.Fatalf("no checksum in:\n%s", printed)
	}
	return checksum
}
