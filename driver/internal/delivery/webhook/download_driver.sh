#!/bin/sh
# Takes the place of rancher/machine's script of this name, which the job's entrypoint
# calls with the driver's URL and checksum.
set -eu

name=docker-machine-driver-harvester
built_in=/opt/harvester-driver/$name
folder=${HARVESTER_FETCH_OUTPUT_DIR:-/usr/local/bin}

if [ ! -x "$built_in" ]; then
	echo "JobImageUnusable: the init container harvester-driver could not copy the driver. Free disk space on the job's node." >&2
	exit 1
fi
if [ "${HARVESTER_DRIVER_SOURCE-}" = download ]; then
	exec "$built_in" fetch --output-dir="$folder" ${2:+"--sha256=$2"} -- "$1"
fi
version=$("$built_in" version)
echo "Using the built-in $version; nothing is downloaded"
ln -sf "$built_in" "$folder/$name"
