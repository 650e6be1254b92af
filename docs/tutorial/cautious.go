package main

import (
	"slices"

	"github.com/gcrig/gcrig/collector/g1"
)

// Cautious is G1, but expects each cost to be as high as the highest of late.
var Cautious = g1.With("g1-cautious", g1.Policies{
	Predict: func(samples []float64) float64 { return slices.Max(samples) },
})
