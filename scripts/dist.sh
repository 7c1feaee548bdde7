#!/bin/sh
# Writes a release to dist/. "make dist" runs it, with VERSION and LDFLAGS set.
#   RELEASE_URL  where the files will be published, for the NodeDriver manifests
#   PLATFORMS    a subset of the platforms, and DIST another folder, for trials
set -eu

name=docker-machine-driver-harvester
dist=${DIST:-dist}
url=${RELEASE_URL:-https://downloads.example.com/$name/$VERSION}
tar=$(command -v gtar || command -v tar)
sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

mkdir -p "$dist"
rm -f "$dist/$name"* "$dist"/nodedriver-*.yaml "$dist/sha256sums.txt"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	os=${platform%/*} arch=${platform#*/}
	file=$name-$arch
	[ "$os" = linux ] || file=$name-$os-$arch
	echo "Building $file"
	GOOS=$os GOARCH=$arch GOAMD64=v1 go build -ldflags "$LDFLAGS" -o "$stage/$name" "./cmd/$name"
	cp "$stage/$name" "$dist/$file"
	cyclonedx-gomod bin -json -std -noserial -notimestamp -version "$VERSION" -output "$dist/$file.cdx.json" "$stage/$name"
	[ "$os" = linux ] || continue

	# Nothing of this machine or this moment goes into the archive.
	"$tar" --create --file "$stage/archive.tar" --format=ustar --owner=0 --group=0 --numeric-owner --mode=0755 --mtime=@0 -C "$stage" "$name"
	gzip -n <"$stage/archive.tar" >"$dist/$file.tar.gz"
	host=${url#*://}
	URL=$url/$file.tar.gz CHECKSUM=$(sha256 "$dist/$file.tar.gz" | cut -d' ' -f1) HOST=${host%%[:/]*} \
		awk '$2 ~ /^@[A-Z]+@$/ { key = $2; gsub("@", "", key); sub(/@.*/, ""); print $0 "\"" ENVIRON[key] "\""; next } 1' \
		package/nodedriver.yaml.in >"$dist/nodedriver-$arch.yaml"
done

(cd "$dist" && sha256 "$name"-* >sha256sums.txt && cat sha256sums.txt)
[ -n "${RELEASE_URL-}" ] || echo "The manifests name $url; set RELEASE_URL to where you publish."
