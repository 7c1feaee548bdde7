# shellcheck shell=sh
# Prints what diagnose judges, under headings. It runs as root, and changes and stores nothing.
PATH=$PATH:/usr/sbin:/sbin
script=/usr/local/custom_script/install.sh

have() { command -v "$1" >/dev/null; }
heading() { printf '\n@@ %s\n' "$1"; }
# Reads one of the assignments that Rancher puts at the top of its script, without running it.
setting() { sed -n "s/^$1=\"\{0,1\}\([^\"]*\)\"\{0,1\}\$/\1/p" "$script" 2>/dev/null | head -n 1; }
hide_token() {
	TOKEN=$(setting CATTLE_TOKEN) awk '{
		while (ENVIRON["TOKEN"] != "" && (at = index($0, ENVIRON["TOKEN"])))
			$0 = substr($0, 1, at - 1) "[hidden]" substr($0, at + length(ENVIRON["TOKEN"]))
		print
	}'
}

try_rancher() {
	for name in HTTP_PROXY HTTPS_PROXY NO_PROXY; do
		[ -z "$(setting $name)" ] || export "$name=$(setting $name)"
	done
	set -- --silent --show-error --max-time 20
	if [ -n "$(setting CATTLE_CA_CHECKSUM)" ]; then
		# As Rancher's script does: the CA comes unverified, and counts only if it has the expected sum.
		ca=$(curl "$@" --insecure "$server/cacerts") || return
		[ "$(printf '%s\n' "$ca" | sha256sum | cut -d' ' -f1)" = "$(setting CATTLE_CA_CHECKSUM)" ] ||
			{ echo "/cacerts does not have the checksum that the install script expects" && return 60; }
		printf '%s\n' "$ca" | curl "$@" --cacert /dev/stdin --output /dev/null "$server/ping"
	else
		curl "$@" --output /dev/null "$server/ping"
	fi
}

report() {
	heading time
	date +%s

	heading size
	echo "$(nproc) $(awk '/^MemTotal/ { print $2 }' /proc/meminfo)"
	[ ! -d /var/lib/rancher/rke2/server ] || heading control-plane

	if have ip; then
		heading default-routes
		ip -4 route show default
		ip -6 route show default
		heading routes
		ip -4 route
	fi

	if kernel_log=$(dmesg); then
		heading oom
		printf '%s\n' "$kernel_log" | grep 'Out of memory: Kill'
	fi

	if [ -r /run/cloud-init/status.json ]; then
		heading cloud-init
		cat /run/cloud-init/status.json
	fi

	heading install-script
	if grep -qsa "^sh.$script" /proc/[0-9]*/cmdline; then echo running; elif [ -e "$script" ]; then echo saved; fi

	server=$(setting CATTLE_SERVER)
	if [ -n "$server" ] && have curl; then
		heading rancher-url
		echo "$server"
		heading rancher-error
		try_rancher
		code=$?
		heading rancher-exit
		echo "$code"
	fi

	heading missing
	have qemu-ga || echo qemu-guest-agent
	have iptables || echo iptables
	if grep -qs Y /sys/module/apparmor/parameters/enabled && grep -qis '^ID.*suse' /etc/os-release; then
		have apparmor_parser || echo apparmor-parser
	fi

	if have systemctl; then
		for unit in rancher-system-agent rke2-server rke2-agent; do
			heading "unit $unit"
			systemctl show --property=LoadState,ActiveState,SubState,NRestarts "$unit"
			heading "log $unit"
			journalctl --quiet --no-pager --output=cat --lines=8 --unit="$unit"
		done
	fi
	heading end
}

report </dev/null 2>&1 | hide_token
