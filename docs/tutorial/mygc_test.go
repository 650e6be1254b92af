package main

import (
	"testing"

	"github.com/gcrig/gcrig/experiments/gctest"
)

func TestCheney(t *testing.T)   { gctest.Collector(t, Cheney) }
func TestSnapshot(t *testing.T) { gctest.Collector(t, Snapshot) }
func TestRing(t *testing.T)     { gctest.Workload(t, Ring) }
