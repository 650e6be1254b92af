package g1_test

//nolint:depguard // An example runs the collector as a user does.
import (
	"context"
	"fmt"
	"log"

	"github.com/gcrig/gcrig/collector/g1"
	"github.com/gcrig/gcrig/collector/kit/predict"
	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
	"github.com/gcrig/gcrig/region"
)

// A tenuring rule that promotes at once leaves nothing to copy twice.
func ExampleWith() {
	known := catalogue.Builtin()
	known.Collectors = append(known.Collectors, g1.With("g1-eager", g1.Policies{
		Tenure: func(*predict.Ages, region.Words) int { return 0 },
	}))
	copied := map[string]int64{}
	for _, name := range []string{"g1", "g1-eager"} {
		outcome, err := run.Once(context.Background(), known, run.Config{Collector: name, Workload: "cache", Size: new(2000), Ops: new(int64(50_000)), Heap: 16 * region.MiB, SimCores: 2})
		if err != nil {
			log.Fatal(err)
		}
		copied[name] = outcome.Results.Runs[0].CopiedBytes.Or(0)
	}
	fmt.Println("g1-eager copies less:", copied["g1-eager"] < copied["g1"])
	// Output: g1-eager copies less: true
}
