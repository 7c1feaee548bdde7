# shellcheck shell=sh
# Defines how to find and install what RKE2 needs and the image lacks.

have() { command -v "$1" >/dev/null; }

missing_packages() {
	have qemu-ga || echo qemu-guest-agent
	have iptables || echo iptables
	if have zypper && grep -qs Y /sys/module/apparmor/parameters/enabled; then
		have apparmor_parser || echo apparmor-parser
	fi
	# RHEL 10 and its relatives have moved br_netfilter to a package that their cloud images lack.
	if have dnf && have modprobe && [ ! -d /proc/sys/net/bridge ] && ! modprobe -qn br_netfilter; then
		echo "kernel-modules-extra-$(uname -r)"
	fi
}

start_agent() {
	if have qemu-ga && ! systemctl is-active --quiet qemu-guest-agent; then
		# Later boots start it through its udev rule.
		systemctl start --no-block qemu-guest-agent
	fi
}

bounded() {
	left=$((deadline - $(date +%s)))
	[ "$left" -gt 0 ] && DEBIAN_FRONTEND=noninteractive timeout -k 10 "$left" "$@" </dev/null
}

apt_get() { bounded apt-get -q -y -o Acquire::Retries=1 -o Acquire::http::Timeout=15 -o DPkg::Lock::Timeout=120 "$@"; }

# As on SL Micro and MicroOS.
has_read_only_root() { have transactional-update && [ ! -w /usr/lib ]; }

# --continue keeps what the user has put into the next snapshot.
install_in_snapshot() {
	bounded transactional-update --non-interactive --no-selfupdate --continue pkg install --no-recommends "$1" || return
	bounded transactional-update --no-selfupdate apply ||
		echo "harvester driver: $1 is in the next snapshot, and works once you reboot the machine"
}

install_package() {
	echo "harvester driver: installing $1"
	if has_read_only_root; then
		install_in_snapshot "$1"
	elif have apt-get; then
		if [ -z "${refreshed-}" ]; then
			# A reboot may have cut the last attempt short.
			bounded dpkg --configure -a
			apt_get update
		fi
		refreshed=yes
		apt_get install --no-install-recommends "$1"
	elif have dnf; then
		bounded dnf -y --setopt=timeout=15 --setopt=retries=2 install "$1"
	elif have zypper; then
		ZYPP_LOCK_TIMEOUT=120 bounded zypper --non-interactive install --no-recommends "$1"
	else
		false
	fi || echo "harvester driver: could not install $1; going on without it"
}

# install_missing takes five minutes at most and never fails, so that a pool with no package source still starts.
install_missing() {
	deadline=$(($(date +%s) + 300))
	for package in $(missing_packages); do
		install_package "$package"
		if [ "$package" = qemu-guest-agent ]; then start_agent; fi
	done
}
