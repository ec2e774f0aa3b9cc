#!/usr/bin/env bash
# What `make run` does: starts a cluster in the foreground, and loads the sample once it is ready.
set -euo pipefail
henge=$1 host=$2 dir=$3

# Waits for the cluster's own greeting and not for its port, which may be another cluster's.
load_when_ready() {
	local line ready=
	while IFS= read -r line; do
		echo "$line"
		if [[ $line == *Ctrl-C* ]]; then ready=yes && break; fi
	done
	[[ $ready ]] || return 0

	echo
	"$henge" import moons "$(dirname "$0")/moons.csv" --key planet --sort moon --addr "$host:7400"
	local addr=
	[[ $host == 127.0.0.1 && -z ${HENGE_ADDR:-} ]] || addr=" --addr $host:7400"
	printf '\nTry this in another terminal:\n\n  %s query moons planet=Saturn%s\n\n' "$henge" "$addr"
	cat
}

exec "$henge" up --host "$host" --dir "$dir" > >(load_when_ready)
