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
file_for() { if [ "$1" = linux ]; then echo "$name-$2"; else echo "$name-$1-$2"; fi; }
# pack NAME MODE prints a tar.gz of something in the stage. Nothing of this machine or this moment goes into it.
pack() {
	"$tar" --create --file "$stage/archive.tar" --format=ustar --sort=name --owner=0 --group=0 --numeric-owner \
		--mode="$2" --mtime=@0 -C "$stage" "$1"
	gzip -n <"$stage/archive.tar"
}

mkdir -p "$dist"
rm -f "$dist/$name"* "$dist"/harvester-driver-* "$dist"/nodedriver-*.yaml "$dist/sha256sums.txt"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
	os=${platform%/*} arch=${platform#*/}
	file=$(file_for "$os" "$arch")
	echo "Building $file"
	GOOS=$os GOARCH=$arch GOAMD64=v1 go build -ldflags "$LDFLAGS" -o "$stage/$name" "./cmd/$name"
	cp "$stage/$name" "$dist/$file"
	cyclonedx-gomod bin -json -std -noserial -notimestamp -version "$VERSION" -output "$dist/$file.cdx.json" "$stage/$name"
	[ "$os" = linux ] || continue

	pack "$name" 0755 >"$dist/$file.tar.gz"
	host=${url#*://}
	URL=$url/$file.tar.gz CHECKSUM=$(sha256 "$dist/$file.tar.gz" | cut -d' ' -f1) HOST=${host%%[:/]*} \
		awk '$2 ~ /^@[A-Z]+@$/ { key = $2; gsub("@", "", key); sub(/@.*/, ""); print $0 "\"" ENVIRON[key] "\""; next } 1' \
		package/nodedriver.yaml.in >"$dist/nodedriver-$arch.yaml"
done

# Helm needs a semantic version.
case $VERSION in
v[0-9]*.[0-9]*.[0-9]*) chart=${VERSION#v} ;;
*) chart=0.0.0+$VERSION ;;
esac
cp -R package/chart "$stage/harvester-driver"
sed "s/^version:.*/version: $chart/" package/chart/Chart.yaml >"$stage/harvester-driver/Chart.yaml"
pack harvester-driver u=rwX,go=rX >"$dist/harvester-driver-chart.tgz"

# The program for this machine makes the image, from the binaries that the sums list.
(cd "$dist" && sha256 "$name"-* >sha256sums.txt)
builder=$dist/$(file_for "$(go env GOHOSTOS)" "$(go env GOHOSTARCH)")
if [ -x "$builder" ]; then
	"$builder" rancher install --release "$dist" --archive "$dist/harvester-driver-image.tar" >/dev/null
else
	echo "The image is left out, since PLATFORMS lacks this machine's."
fi

(cd "$dist" && sha256 harvester-driver-* >>sha256sums.txt && cat sha256sums.txt)
[ -n "${RELEASE_URL-}" ] || echo "The manifests name $url; set RELEASE_URL to where you publish."
