//go:build integration

package stress_test

import (
	"testing"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/gctest"
)

func TestCollectorsPassAndTheirFaultsAreCaught(t *testing.T) {
	for _, spec := range catalogue.Builtin().Collectors {
		t.Run(spec.Name, func(t *testing.T) { gctest.Stress(t, spec) })
	}
}
