#!/bin/bash
# Plays scenarios on real JVMs and on gcrig, and fuzzes their parser.
set -euo pipefail
source .ci/jdk.sh 11 17
go test -count=1 -tags integration -run RealJVMs ./experiments/scenario
# A count, not a time: Go 1.26 can report the end of the time as a failure.
go test -run '^$' -fuzz FuzzParse -fuzztime 50000x -fuzzminimizetime 100x ./experiments/scenario
