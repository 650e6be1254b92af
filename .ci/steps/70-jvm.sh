#!/bin/bash
# Checks the imports and the peer benchmark against real JVMs.
set -euo pipefail
export JDKS=$PWD/.ci/tools/jdk
for version in 8 11 17 21 25; do
	# A headless JVM needs none of the package's graphics libraries.
	[ -x "$JDKS/$version/bin/java" ] || micromamba create -y -q -p "$JDKS/$version" -c conda-forge --no-deps "openjdk=$version"
done
DUMPS=$(mktemp -d)
export DUMPS
trap 'rm -rf "$DUMPS"' EXIT
go test -count=1 -tags integration -run 'TestFreshLogs|TestRealPrograms' ./experiments/gclog ./experiments/hprof
go test -count=1 -tags integration -run TestRealDumps ./experiments/heapdump
JDK25_HOME=$JDKS/25 JDK11_HOME=$JDKS/11 go run ./scripts/peers --scale small --repeats 1 --collectors serial,cms,g1
