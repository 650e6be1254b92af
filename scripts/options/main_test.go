package main

import (
	"os"
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
)

func TestTheReferenceIsUpToDate(t *testing.T) {
	if text, err := os.ReadFile("../../docs/options.md"); err != nil || string(text) != page(catalogue.Builtin()) {
		t.Errorf("run go run ./scripts/options > docs/options.md (%v)", err)
	}
}
