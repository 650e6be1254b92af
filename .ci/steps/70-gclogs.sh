#!/bin/bash
# Imports the public GC logs, and fuzzes the readers of logs and heap dumps.
set -euo pipefail
GC_LOGS=$PWD/../shared/gclogs go test -tags integration -run TestPublicLogs ./experiments/gclog
for package in gclog hprof; do
	go test -run '^$' -fuzz FuzzRead -fuzztime 5s -fuzzminimizetime 1s "./experiments/$package"
done
