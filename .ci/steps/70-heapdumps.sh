#!/bin/bash
# Dumps the heaps of three real programs, and runs them under every collector.
set -euo pipefail
source .ci/jdk.sh 25
DUMPS=$(mktemp -d)
export DUMPS
trap 'rm -rf "$DUMPS"' EXIT
go test -count=1 -tags integration -run TestRealPrograms ./experiments/hprof
go test -count=1 -tags integration -run TestRealDumps ./experiments/heapdump
