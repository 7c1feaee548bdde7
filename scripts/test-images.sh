#!/bin/sh
# Builds both Dockerfiles with buildah, on a stand-in base that holds only a static busybox and
# placeholders for the files that they replace, and runs what they installed. Needs root.
set -eu

name=docker-machine-driver-harvester
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
buildah() { command buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }

mkdir -p "$work/context/dist" "$work/base/bin" "$work/base/usr/local/bin" "$work/base/opt/drivers/management-state/bin"
cp -R --parents package driver/internal/delivery/jobimage/download_driver.sh "$work/context/"
cp "bin/$name" "$work/context/dist/$name-$(go env GOARCH)"
cp "$(command -v busybox)" "$work/base/bin/"
for applet in sh ln; do ln -s busybox "$work/base/bin/$applet"; done
echo stock | tee "$work/base/usr/local/bin/download_driver.sh" >"$work/base/opt/drivers/management-state/bin/$name"
chown 1000 "$work/base/usr/local/bin"
base=$(buildah from scratch)
buildah copy --quiet "$base" "$work/base" /
buildah run --isolation chroot "$base" -- /bin/busybox chown 1000 /usr/local/bin
buildah config --user 1000 --env PATH=/usr/local/bin:/bin "$base"
buildah commit --quiet "$base" localhost/stand-in >/dev/null

# check IMAGE EXPECTED COMMAND
check() {
	buildah build --quiet --pull-never --isolation chroot --build-arg BASE=localhost/stand-in \
		--file "package/Dockerfile.$1" --tag "localhost/$1" "$work/context" >/dev/null
	output=$(buildah run --isolation chroot "$(buildah from --pull-never "localhost/$1")" -- sh -c "$3")
	case $output in
	*"$2"*) echo "ok   Dockerfile.$1" ;;
	*) echo "FAIL Dockerfile.$1: $output" && exit 1 ;;
	esac
}

version=$("bin/$name" version)
check machine "nothing is downloaded
$version" "download_driver.sh https://127.0.0.1:1/assets/$name '' && $name version"
check rancher "$version" "/opt/drivers/management-state/bin/$name version"
