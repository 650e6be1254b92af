#!/usr/bin/env bash
# Each collector passes stress and reaches all its paths, and each fault is caught and shrunk.
set -euo pipefail
go test -count=1 -tags integration -run FaultsAreCaught ./experiments/stress
