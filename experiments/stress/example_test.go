package stress_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/gcrig/gcrig/collector/immix"
	"github.com/gcrig/gcrig/collector/kit/verify"
	"github.com/gcrig/gcrig/experiments/stress"
)

// A known bug is put back, and found. Failure.Tell would print its story.
func ExampleRun() {
	report, err := stress.Run(context.Background(), stress.Config{
		Collector: immix.Spec, Fault: immix.NoObjectLog, FirstSeed: 1, Seeds: 1000,
	})
	if err != nil {
		log.Fatal(err)
	}
	if broken, ok := errors.AsType[*verify.Failure](report.Failure.Err); ok {
		fmt.Println(broken.Invariant)
	}
	// Output: an old object that refers to a new one is logged
}
