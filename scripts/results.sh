#!/bin/bash
# Regenerates the reference run in results/, in about 5 minutes on 2 cores. Keep the machine quiet.
# The runs stay in a new folder in results/runs, or in the one that is given, where they can be resumed.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
runs=${1:-$root/results/runs/reference-$(date +%Y%m%d-%H%M%S)}
mkdir -p "$runs"
runs=$(cd "$runs" && pwd)
cd "$root"
go run ./experiments/gcrig reproduce --out "$runs"
rm -rf results/figures
cp -R "$runs"/{README.md,claims.csv,figures} results/
