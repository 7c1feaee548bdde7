#!/bin/sh
# Installs the Debian packages that the real guest needs, if any is missing.
set -eu

if [ "$(uname -s)" != Linux ] || [ "$(id -u)" != 0 ]; then
	echo "The real guest needs Linux and root." >&2
	exit 1
fi
for program in qemu-system-x86_64 qemu-img mmdebstrap genisoimage mke2fs ssh ip dnsmasq; do
	if ! command -v "$program" >/dev/null; then
		echo "Installing QEMU and the image tools"
		apt-get update -qq
		DEBIAN_FRONTEND=noninteractive exec apt-get install -qq -y --no-install-recommends qemu-system-x86 qemu-utils \
			mmdebstrap debian-archive-keyring genisoimage e2fsprogs openssh-client iproute2 dnsmasq-base
	fi
done
