#!/bin/sh
# Takes the place of rancher/machine's script of this name, which the job's entrypoint
# calls with the driver's URL and checksum.
set -eu

name=docker-machine-driver-harvester
built_in=/opt/harvester-driver/$name
folder=${HARVESTER_FETCH_OUTPUT_DIR:-/usr/local/bin}
source=${HARVESTER_DRIVER_SOURCE:-built-in}

file=${1%%\?*}
case $source/${file##*/} in
built-in/"$name" | built-in/"$name"[-_.]*)
	# Only the entrypoint, which is our parent, has the job's arguments.
	[ -z "${HARVESTER_DRIVER_CLUSTERS-}" ] || source=$("$built_in" rancher choose-driver <"/proc/$PPID/cmdline")
	;;
built-in/* | download/*)
	source=download
	;;
*)
	echo "HARVESTER_DRIVER_SOURCE must be built-in or download" >&2
	exit 1
	;;
esac

if [ "$source" = download ]; then
	exec "$built_in" fetch --output-dir="$folder" ${2:+"--sha256=$2"} -- "$1"
fi
version=$("$built_in" version)
echo "Using the built-in $version; nothing is downloaded"
ln -sf "$built_in" "$folder/$name"
