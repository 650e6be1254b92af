#!/usr/bin/env bash
# Checks the workloads' checksums under the verifier, in the classic collectors' other modes.
set -euo pipefail
go test -count=1 -tags integration -run EveryMode ./experiments/run
