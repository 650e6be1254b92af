package mutator_test

import (
	"os/exec"
	"regexp"
	"slices"
	"testing"
)

// Each fast path must inline all the way down to memory, through the functions that it passes as parameters.
func TestFastPathsInline(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./testdata/fast").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	inlined := map[string][]string{} // By place, outermost first.
	for _, match := range regexp.MustCompile(`(?m)^(\S+) inlining call to \S+\.(\w+)`).FindAllStringSubmatch(string(out), -1) {
		inlined[match[1]] = append(inlined[match[1]], match[2])
	}
	for outer, innermost := range map[string]string{
		"Load": "Slot", "LoadAt": "Slot", "Store": "SetSlot", "StoreAt": "SetSlot", "New": "SetHeader", "Poll": "Poll", "Push": "Push", "Pop": "Pop",
	} {
		found := false
		for _, calls := range inlined {
			found = found || slices.Contains(calls, outer) && slices.Contains(calls, innermost)
		}
		if !found {
			t.Errorf("%s does not inline down to %s: %v", outer, innermost, inlined)
		}
	}
}
