// Command gcrig runs experiments on garbage collectors. See gcrig --help.
package main

import (
	"os"

	"github.com/gcrig/gcrig/experiments/catalogue"
	"github.com/gcrig/gcrig/experiments/cli"
)

func main() { os.Exit(cli.Main(catalogue.Builtin(), os.Args[1:])) }
