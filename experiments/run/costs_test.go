package run

import (
	"strings"
	"testing"

	"github.com/gcrig/gcrig/sched"
)

func TestABadCostTableNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "no costs",
		"lode = 5":              "the nearest is load",
		"load = 0":              "load cannot be 0",
		"load = 1\nstore = 1.5": "line 2",
	} {
		if _, err := parseCosts([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzCostsSurviveBeingWritten(f *testing.F) {
	f.Add("Load = 7\r\n")
	f.Add(FormatCosts(sched.DefaultCosts()))
	f.Fuzz(func(t *testing.T, text string) {
		if costs, err := parseCosts([]byte(text)); err == nil {
			if again, err := parseCosts([]byte(FormatCosts(*costs))); err != nil || *again != *costs {
				t.Error(costs, again, err)
			}
		}
	})
}
