#!/bin/sh
# Puts what a real node needs into CACHE: a kubelet and a scheduler, and containerd with its helpers.
set -eu
cache=${1:?usage: node-tools.sh CACHE}

if [ ! -x "$cache/control-plane/bin/kubelet" ] && ! command -v micromamba >/dev/null; then
	echo "The kubelet comes from conda-forge: install micromamba first." >&2
	exit 1
fi
"$(dirname "$0")/control-plane.sh" "$cache/control-plane" kubelet kube-scheduler

[ ! -d "$cache/node" ] || exit 0
echo "Unpacking containerd"
# Only unpacked: installing the packages would start containerd on this machine.
rm -rf "$cache/node.partial"
mkdir "$cache/node.partial"
cd "$cache/node.partial"
apt-get update -qq
apt-get download -qq busybox-static containerd containernetworking-plugins runc
for package in *.deb; do
	dpkg --extract "$package" .
	rm "$package"
done
mv ../node.partial ../node
