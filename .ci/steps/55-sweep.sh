#!/bin/bash
# Sweeps through a real one-node Slurm on loopback, and through GNU parallel.
set -euo pipefail

packages=(munge parallel slurm-wlm)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
fi
cluster=$(mktemp -d)
chmod 755 "$cluster"
trap 'scripts/slurm.sh stop "$cluster"; rm -rf "$cluster"' EXIT
scripts/slurm.sh start "$cluster"
SLURM_CONF=$cluster/slurm.conf go test -tags integration -count=1 -timeout 5m -run 'Slurm|GNUParallel|Stuck' ./experiments/sweep
