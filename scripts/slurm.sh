#!/bin/bash
# Starts or stops a one-node Slurm on loopback, for trying `gcrig sweep --slurm`.
# It needs root and Debian's slurm-wlm and munge, and keeps all its files in DIR.
#
#   scripts/slurm.sh start DIR && export SLURM_CONF=DIR/slurm.conf
#   scripts/slurm.sh stop DIR
set -euo pipefail

if [[ $# != 2 || ! $1 =~ ^(start|stop)$ ]]; then
	echo "usage: $0 start|stop DIR" >&2
	exit 2
fi
dir=$(realpath -m "$2")
export SLURM_CONF=$dir/slurm.conf

stop() {
	for daemon in slurmd slurmctld munged; do
		[[ -f $dir/$daemon.pid ]] || continue
		pid=$(<"$dir/$daemon.pid")
		if grep -qsx "$daemon" "/proc/$pid/comm"; then
			kill "$pid"
			for _ in {1..100}; do
				[[ -e /proc/$pid/exe ]] || break
				sleep 0.1
			done
		fi
		rm -f "$dir/$daemon.pid"
	done
}

start() {
	if [[ -e $SLURM_CONF ]]; then
		echo "$dir has been used before: choose a new folder" >&2
		exit 2
	fi
	mkdir -p "$dir"/{state,spool}
	trap stop EXIT
	mungekey --create --keyfile "$dir/munge.key"
	munged --force --key-file "$dir/munge.key" --socket "$dir/munge.socket" --pid-file "$dir/munged.pid" \
		--log-file "$dir/munged.log" --seed-file "$dir/munged.seed"
	cat >"$SLURM_CONF" <<-CONF
		ClusterName=gcrig
		SlurmctldHost=localhost(127.0.0.1)
		SlurmctldPort=16817
		SlurmdPort=16818
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		AuthInfo=socket=$dir/munge.socket
		SlurmUser=root
		StateSaveLocation=$dir/state
		SlurmdSpoolDir=$dir/spool
		SlurmctldPidFile=$dir/slurmctld.pid
		SlurmdPidFile=$dir/slurmd.pid
		SlurmctldLogFile=$dir/slurmctld.log
		SlurmdLogFile=$dir/slurmd.log
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MpiDefault=none
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		NodeName=localhost NodeAddr=127.0.0.1 CPUs=1
		PartitionName=only Nodes=localhost Default=YES
	CONF
	# The daemons listen on the address of the host's name. If that is not loopback, they get another name.
	if [[ $(getent ahostsv4 "$(hostname)") == 127.0.0.1\ * ]]; then
		slurmctld
		slurmd -N localhost
	else
		unshare --uts sh -c 'hostname localhost && slurmctld && slurmd'
	fi
	for _ in {1..100}; do
		if [[ $(sinfo --noheader --format=%T) == idle ]]; then
			trap - EXIT
			return
		fi
		sleep 0.2
	done
	tail "$dir"/*.log >&2
	exit 1
}

"$1"
