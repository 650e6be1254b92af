#!/usr/bin/env bash
# The race detector checks queues and hand-shakes. It cannot see the arena, so
# the collectors run short stress programs here, not whole workloads.
set -euo pipefail
go test -race ./sched/... ./remset/... ./mutator/... ./collector/kit/...
go test -race -run RealThreads ./experiments/stress
go test -tags purego ./region/...
