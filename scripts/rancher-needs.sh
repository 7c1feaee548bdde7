#!/bin/sh
# Says what Rancher's side of the test bed needs and this machine lacks, before anything is built.
set -eu

if [ "$(uname -s)" != Linux ] || [ "$(id -u)" != 0 ]; then
	cat >&2 <<'END'
This needs Linux and root: Rancher and its jobs run in mount and network namespaces of their own, as other users.
Run it with: sudo env "PATH=$PATH" make demo-rancher
"make demo" and "make test" need no root.
END
	exit 1
fi

missing=
for program in curl file ip unshare; do
	command -v "$program" >/dev/null || missing="$missing $program"
done
[ -n "$missing" ] || exit 0
if ! command -v apt-get >/dev/null; then
	echo "Install these programs first:$missing" >&2
	exit 1
fi
echo "Installing the packages of:$missing"
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends curl file iproute2 util-linux
