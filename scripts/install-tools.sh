#!/bin/sh
# Puts what the tests and the demo of "rancher install" need into FOLDER/bin: a registry, Prometheus, Helm 3 and Helm 4.
# It also installs skopeo.
set -eu

mkdir -p "${1:?usage: install-tools.sh FOLDER}/bin"
out=$(cd "$1" && pwd -P)

if ! command -v skopeo >/dev/null || [ ! -x "$out/bin/registry" ]; then
	echo "Installing skopeo and a registry"
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends skopeo >/dev/null
	# Only unpacked: installing the package would start a registry that listens on every address.
	(cd "$out" && apt-get download -qq docker-registry && dpkg --extract docker-registry_*.deb registry && rm docker-registry_*.deb)
	ln -sf "$out/registry/usr/bin/docker-registry" "$out/bin/registry"
fi

if [ ! -x "$out/bin/prometheus" ]; then
	echo "Unpacking Prometheus"
	apt-get update -qq
	for package in prometheus promtool; do
		[ ! -x "$out/prometheus/usr/bin/$package" ] || continue # Debian 12 has both in one package.
		(cd "$out" && apt-get download -qq "$package" && dpkg --extract "$package"_*.deb prometheus && rm "$package"_*.deb)
	done
	ln -sf "$out/prometheus/usr/bin/promtool" "$out/prometheus/usr/bin/prometheus" "$out/bin/"
fi

for version in 3.19.0 4.2.0; do
	major=${version%%.*}
	[ ! -x "$out/bin/helm$major" ] || continue
	echo "Installing Helm $version"
	if command -v micromamba >/dev/null; then
		micromamba create --yes --quiet --prefix "$out/helm$major" --override-channels --channel conda-forge "kubernetes-helm=$version"
	else
		GOBIN=$out/helm$major/bin go install "helm.sh/helm/v$major/cmd/helm@v$version"
	fi
	ln -sf "$out/helm$major/bin/helm" "$out/bin/helm$major"
done
