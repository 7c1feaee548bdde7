# shellcheck shell=sh
# Installs what RKE2 needs and the image lacks, within five minutes. It never fails,
# so that a pool with no package source still goes on to Rancher's script.
deadline=$(($(date +%s) + 300))

have() { command -v "$1" >/dev/null; }

bounded() {
	left=$((deadline - $(date +%s)))
	[ "$left" -gt 0 ] && timeout -k 10 "$left" "$@" </dev/null
}

apt_get() {
	bounded env DEBIAN_FRONTEND=noninteractive apt-get -q -y \
		-o Acquire::Retries=1 -o Acquire::http::Timeout=15 -o DPkg::Lock::Timeout=120 "$@"
}

install_package() {
	echo "harvester driver: installing $1"
	if have apt-get; then
		[ -n "${refreshed-}" ] || apt_get update
		refreshed=yes
		apt_get install --no-install-recommends "$1"
	elif have dnf; then
		bounded dnf -y --setopt=timeout=15 --setopt=retries=2 install "$1"
	elif have zypper; then
		bounded zypper --non-interactive install --no-recommends "$1"
	else
		false
	fi || echo "harvester driver: could not install $1; going on without it"
}

have qemu-ga || install_package qemu-guest-agent
if have qemu-ga && ! systemctl is-active --quiet qemu-guest-agent; then
	# Later boots start it through its udev rule.
	systemctl start --no-block qemu-guest-agent
fi

have iptables || install_package iptables

if have zypper && grep -qs Y /sys/module/apparmor/parameters/enabled; then
	have apparmor_parser || install_package apparmor-parser
fi
exit 0
