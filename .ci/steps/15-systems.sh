#!/usr/bin/env bash
# Builds for the other systems. Each takes a minute, so the command is built once for each
# system, and the packages that depend on the processor for the remaining pairs.
set -euo pipefail
for target in darwin/arm64 windows/amd64; do
	GOOS=${target%/*} GOARCH=${target#*/} go build -o /dev/null ./experiments/gcrig
done
for target in linux/arm64 darwin/amd64 windows/arm64; do
	GOOS=${target%/*} GOARCH=${target#*/} go build ./region ./sched
done
