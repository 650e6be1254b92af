#!/bin/bash
# Imports the public GC logs, and fuzzes the readers of logs and heap dumps.
set -euo pipefail
GC_LOGS=$PWD/../shared/gclogs go test -tags integration -run TestPublicLogs ./experiments/gclog
# A count, not a time: Go 1.26 can report the end of the time as a failure.
for package in gclog hprof; do
	go test -run '^$' -fuzz FuzzRead -fuzztime 50000x -fuzzminimizetime 100x "./experiments/$package"
done
