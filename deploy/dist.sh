#!/usr/bin/env bash
# For `make dist`: dist.sh DIRECTORY VERSION "OS/ARCH ..." [FLAG OF GO BUILD]...
set -euo pipefail
out=$1 version=$2 platforms=$3
shift 3

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out"

archives=()
for platform in $platforms; do
	name=henge_${version}_${platform/\//_}
	echo "building $out/$name.tar.gz"
	GOOS=${platform%/*} GOARCH=${platform#*/} go build "$@" -o "$stage/$name/henge" ./cmd/henge
	cp -R README.md docs "$stage/$name"
	# Otherwise root would unpack files that belong to the id of whoever built them.
	tar -C "$stage" --owner=0 --group=0 --numeric-owner -czf "$out/$name.tar.gz" "$name"
	archives+=("$name.tar.gz")
done

cd "$out"
shasum --algorithm 256 "${archives[@]}" >SHA256SUMS
