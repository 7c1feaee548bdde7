#!/bin/sh
# Builds package/Dockerfile.rancher with buildah, on a stand-in base that holds only a placeholder
# for the file that it replaces, and runs what it installed. Needs root.
set -eu

name=docker-machine-driver-harvester
served=/opt/drivers/management-state/bin/$name
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
buildah() { command buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }

mkdir -p "$work/context/dist" "$(dirname "$work/base$served")"
cp "bin/$name" "$work/context/dist/$name-$(go env GOARCH)"
echo stock >"$work/base$served"
base=$(buildah from scratch)
buildah copy --quiet "$base" "$work/base" /
buildah commit --quiet "$base" localhost/stand-in >/dev/null

buildah build --quiet --pull-never --isolation chroot --build-arg BASE=localhost/stand-in \
	--file package/Dockerfile.rancher --tag localhost/rancher "$work/context" >/dev/null
output=$(buildah run --isolation chroot "$(buildah from --pull-never localhost/rancher)" -- "$served" version)
if [ "$output" != "$("bin/$name" version)" ]; then
	echo "FAIL Dockerfile.rancher: $output"
	exit 1
fi
echo "ok   Dockerfile.rancher"
