package run_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/run"
)

// Two collectors run the same work. The outcome's Results has the tables that gcrig run writes.
func ExampleOnce() {
	for _, collector := range []string{"serial", "g1"} {
		outcome, err := run.Once(context.Background(), catalogue.Builtin(), run.Config{
			Collector: collector, Workload: "queue", Scale: "small",
			Options: map[string]string{"MaxTenuringThreshold": "1"},
		})
		if err != nil {
			log.Fatal(err)
		}
		row := outcome.Results.Runs[0]
		fmt.Println(row.Collector, row.Status, row.Checksum, "first pause:", outcome.Results.Pauses[0].Kind)
	}
	// Output:
	// serial ok 0x94384894a4922ec3 first pause: young
	// g1 ok 0x94384894a4922ec3 first pause: young
}
