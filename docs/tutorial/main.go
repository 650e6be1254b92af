// Command mygc is gcrig with three more collectors and one more workload.
package main

import (
	"os"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/cli"
)

func main() {
	known := catalogue.Builtin()
	known.Collectors = append(known.Collectors, Cheney, Snapshot, Cautious)
	known.Workloads = append(known.Workloads, Ring)
	os.Exit(cli.Main(known, os.Args[1:]))
}
