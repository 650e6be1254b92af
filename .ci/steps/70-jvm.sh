#!/bin/bash
# Checks the importer of GC logs and the peer benchmark against real JVMs.
set -euo pipefail
source .ci/jdk.sh 8 11 17 21 25
go test -count=1 -tags integration -run TestFreshLogs ./experiments/gclog
go run ./scripts/peers --jdk25 "$JDKS/25" --jdk11 "$JDKS/11" --scale small --repeats 1 --collectors serial,cms,g1
