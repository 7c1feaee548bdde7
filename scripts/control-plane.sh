#!/bin/sh
# Puts etcd, kube-apiserver, kube-controller-manager and any further PROGRAM into FOLDER/bin: each from
# KUBEBUILDER_ASSETS if it is there, else from conda-forge, else built from pinned Go modules.
set -eu

mkdir -p "${1:?usage: control-plane.sh FOLDER [PROGRAM...]}/bin"
out=$(cd "$1" && pwd -P)
shift
modules=$(cd "$(dirname "$0")/../e2e/controlplane" && pwd)

from_conda() {
	command -v micromamba >/dev/null || return 1
	if [ ! -x "$out/conda/bin/$1" ]; then
		echo "Installing the control plane from conda-forge"
		micromamba create --yes --quiet --prefix "$out/conda" --override-channels --channel conda-forge \
			kubernetes-server=1.34.3 etcd || return 1
	fi
	ln -sf "$out/conda/bin/$1" "$out/bin/$1"
}

from_source() {
	package=k8s.io/kubernetes/cmd/$1
	[ "$1" != etcd ] || package=go.etcd.io/etcd/server/v3
	echo "Building $1 from source (minutes, once)"
	rm -f "$out/bin/$1"
	go build -C "$modules" -o "$out/bin/$1" \
		-ldflags '-s -w -X k8s.io/component-base/version.gitVersion=v1.34.3' "$package"
}

for program in etcd kube-apiserver kube-controller-manager "$@"; do
	if [ -n "${KUBEBUILDER_ASSETS-}" ] && [ -x "$KUBEBUILDER_ASSETS/$program" ]; then
		ln -sf "$(cd "$KUBEBUILDER_ASSETS" && pwd)/$program" "$out/bin/$program"
	elif [ ! -x "$out/bin/$program" ]; then
		from_conda "$program" || from_source "$program"
	fi
done
