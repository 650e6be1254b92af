//go:build integration

package gctest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A reader types in the listings, in a folder beside the clone, and runs each command.
func TestFollowingTheTutorial(t *testing.T) {
	clone, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	files := listings(t)
	for name, text := range files {
		write(name, text)
	}
	ring := func() string {
		return checksumIn(t, succeed(t, dir, "./mygc", "run", "--collector", "snapshot", "--workload", "ring", "--sim", "4"))
	}
	var rightAnswer string
	for _, b := range blocks(t) {
		switch b.language {
		case "sh":
			for line := range strings.Lines(b.text) {
				words := strings.Fields(line)
				if last := len(words) - 1; words[last] == "../gcrig" {
					words[last] = clone
				}
				succeed(t, dir, words...)
			}
		case "diff":
			rightAnswer = ring()
			write("snapshot.go", strings.Replace(files["snapshot.go"], strings.TrimPrefix(b.text, "-"), "", 1))
		case "console":
			replay(t, dir, b.text)
			if got := ring(); got != rightAnswer {
				t.Errorf("with no barrier ring gives %s, not %s as the page says", got, rightAnswer)
			}
			write("snapshot.go", files["snapshot.go"])
			succeed(t, dir, "go", "build")
		}
	}
	if rightAnswer == "" {
		t.Error("the page never leaves out the barrier")
	}
	if runs := read(t, filepath.Join(dir, "study", "runs.csv")); strings.Count(runs, ",ok,") != 12 {
		t.Errorf("the plan should give 12 good runs:\n%s", runs)
	}
	if !strings.Contains(read(t, filepath.Join(dir, "study", "report.html")), "g1-cautious") {
		t.Error("the report leaves out g1-cautious")
	}
}

// replay checks that a session's last command fails with the story that is shown, as does the story's own command.
func replay(t *testing.T, dir, session string) {
	t.Helper()
	var commands [][]string
	var story string
	for line := range strings.Lines(session) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			commands = append(commands, strings.Fields(command))
		} else {
			story += line
		}
	}
	last := len(commands) - 1
	for _, command := range commands[:last] {
		succeed(t, dir, command...)
	}
	_, again, _ := strings.Cut(story, "Replay: ")
	for _, command := range [][]string{commands[last], strings.Fields(again)} {
		if printed, err := execute(t, dir, command...); err == nil || printed != story {
			t.Errorf("%v should fail with the story on the page, but it printed:\n%s", command, printed)
		}
	}
}
