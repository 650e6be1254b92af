package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gcrig/gcrig/collector"
	"github.com/gcrig/gcrig/collector/kit"
	"github.com/gcrig/gcrig/collector/serial"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/mutator"
)

func TestASoakPassesACollectorAndFailsABrokenOne(t *testing.T) {
	known, broken := catalogue.Builtin(), serial.Spec
	broken.Name, broken.New = "broken", func(w *mutator.World) (mutator.Collector, error) {
		w.Fault = kit.NoCardMark
		return serial.Spec.New(w)
	}
	known.Collectors = append(known.Collectors, broken)
	var out strings.Builder
	err := soak(t.Context(), &out, known, []collector.Spec{serial.Spec}, 1, 4)
	if err != nil || !regexp.MustCompile(`(?s)^serial: 4 verified runs.*young +reached by [1-9]`).MatchString(out.String()) {
		t.Errorf("%s%v", &out, err)
	}
	err = soak(t.Context(), &out, known, []collector.Spec{broken}, 1, 20)
	if err == nil || !regexp.MustCompile(`^invariant .*\n.*gcrig run --collector broken .* --verify`).MatchString(err.Error()) {
		t.Errorf("with no card marks: %v", err)
	}
}
