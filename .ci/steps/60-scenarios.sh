#!/bin/bash
# Plays scenarios on real JVMs and on gcrig, and fuzzes their parser.
set -euo pipefail
source .ci/jdk.sh 11 17
go test -count=1 -tags integration -run RealJVMs ./experiments/scenario
go test -run '^$' -fuzz FuzzParse -fuzztime 10s -fuzzminimizetime 1s ./experiments/scenario
