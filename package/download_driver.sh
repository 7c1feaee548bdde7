#!/bin/sh
# Takes the place of rancher/machine's script of this name, which the job's entrypoint
# calls with the driver's URL and checksum.
set -eu

name=docker-machine-driver-harvester
built_in=/opt/harvester-driver/$name
folder=${HARVESTER_FETCH_OUTPUT_DIR:-/usr/local/bin}

file=${1%%\?*}
case ${HARVESTER_DRIVER_SOURCE:-built-in}/${file##*/} in
built-in/"$name" | built-in/"$name"[-_.]*)
	echo "Using the built-in $("$built_in" version); nothing is downloaded"
	ln -sf "$built_in" "$folder/$name"
	;;
built-in/* | download/*)
	exec "$built_in" fetch --output-dir="$folder" ${2:+"--sha256=$2"} -- "$1"
	;;
*)
	echo "HARVESTER_DRIVER_SOURCE must be built-in or download" >&2
	exit 1
	;;
esac
