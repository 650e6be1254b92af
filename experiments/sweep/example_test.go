package sweep_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/sweep"
	"github.com/gcrig/gcrig/experiments/sweep/plan"
)

// A plan runs into a folder, and its tables come back as values. The program's
// main, or TestMain, has begun with sweep.ServeIfChild(catalogue.Builtin()).
func ExampleRun() {
	p, err := plan.Parse(catalogue.Builtin(), "example.toml", []byte(`
		collectors = ["serial", "immix"]
		workloads  = "splay"
		size       = 1000
		ops        = 2000
		heaps      = ["256k", "4m"]`))
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "study")
	if err != nil {
		log.Fatal(err)
	}
	set, err := sweep.Run(context.Background(), p, sweep.Options{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range set.Runs {
		fmt.Println(row.Collector, row.HeapBytes, row.Status)
	}
	_ = os.RemoveAll(dir)
	// Unordered output:
	// serial 262144 oom
	// serial 4194304 ok
	// immix 262144 oom
	// immix 4194304 ok
}
