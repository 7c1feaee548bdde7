# shellcheck shell=sh
# Prints what diagnose judges, under headings. It runs as root, and changes and stores nothing.
# The functions have and missing_packages are defined above it.
# For a throw-away machine, these are set above this line. The first stands for Rancher's script.
: "${rehearsal=}" "${is_patient=}" "${dns_name=}" "${harvester=}" "${harvester_ca=}" "${harvester_is_insecure=}"
: "${registries=}" "${registry_ca=}" "${registry_is_insecure=}" "${registry_proxies=}" "${needs_openssl=}"
PATH=$PATH:/usr/sbin:/sbin
script=/usr/local/custom_script/install.sh
ignition=/etc/harvester-driver
if [ -e "$ignition/machine-id" ]; then script=$ignition/install.sh; else ignition=; fi

heading() { printf '\n@@ %s\n' "$1"; }
script_text() { if [ -n "$rehearsal" ]; then printf '%s\n' "$rehearsal"; else cat "$script" 2>/dev/null; fi; }
# Reads one of the assignments that Rancher puts at the top of its script, without running it.
# That is NAME=value, NAME="value" or, from Rancher 2.13.7, export NAME='value' with each quote in it as '\''.
setting() {
	script_text | sed -n -E "s/^(export )?$1=//p" | head -n 1 |
		sed -E -e 's/^"(.*)"$/\1/;t' -e "s/^'(.*)'\$/\\1/" -e "s/'\\\\''/'/g"
}
is_strict() { { setting CATTLE_AGENT_STRICT_VERIFY && setting STRICT_VERIFY; } | grep -E -i -m 1 '^(true|false)$' | grep -qi true; }
hide_token() {
	TOKEN=$(setting CATTLE_TOKEN) awk '{
		while (ENVIRON["TOKEN"] != "" && (at = index($0, ENVIRON["TOKEN"])))
			$0 = substr($0, 1, at - 1) "[hidden]" substr($0, at + length(ENVIRON["TOKEN"]))
		print
	}'
}

# Prints the end of a log, and its earlier errors with the lines that tell of a recovery.
# A line that repeats is kept three times, so that it cannot push out the one that matters.
digest() {
	hide_token | cut -c 1-1000 | awk '!/^@@ / { line[++count] = $0 } END {
		for (i = count; i > 0; i--) {
			shape = tolower(line[i])
			gsub(/[0-9]+/, "", shape)
			if (seen[shape]++ < 3 && (lines++ < 60 || (shape ~ /err|fatal|panic|fail|running/ && errors++ < 60))) kept[i] = 1
		}
		for (i = 1; i <= count; i++) if (i in kept) print line[i]
	}'
}

# Of several files, it takes the newest. A container's lines begin with a time and a stream, which it drops.
report_file() {
	heading "log $1"
	shift
	# shellcheck disable=SC2012 # The names have no spaces, and only ls sorts by time.
	newest=$(ls -t "$@" 2>/dev/null | head -n 1)
	[ -z "$newest" ] || tail -n 2000 "$newest" | sed -E 's/^[0-9TZ:.+-]+ std(out|err) [FP] //' | digest
}

report_programs() {
	report_file cloud-init /var/log/cloud-init-output.log
	report_file kubelet /var/lib/rancher/rke2/agent/logs/kubelet.log
	report_file containerd /var/lib/rancher/*/agent/containerd/containerd.log
	for program in etcd kube-apiserver; do report_file $program /var/log/pods/kube-system_"$program"-*/"$program"/*.log; done

	have openssl || return 0
	heading expired
	for program in kube-scheduler kube-controller-manager; do
		for file in /var/lib/rancher/*/server/tls/"$program/$program.crt"; do
			[ ! -s "$file" ] || openssl x509 -checkend 0 -noout -in "$file" >/dev/null || echo $program
		done
	done
}

try_rancher() {
	# The script's own curl sees only what is exported, and Rancher exports nothing before 2.13.7, or in 2.14.0 to 2.14.2.
	for name in HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy; do
		if script_text | grep -q "^export $name="; then export "$name=$(setting $name)"; fi
	done
	set -- --silent --show-error --fail --max-time 20
	# Unless it is strict, Rancher's script drops its CA when the system's own will do.
	if ! is_strict && curl "$@" --output /dev/null "$server/ping" 2>/dev/null; then
		return
	elif [ -n "$(setting CATTLE_CA_CHECKSUM)" ]; then
		needs_openssl=true # The script checks the CA's form with it.
		# As Rancher's script does: the CA comes unverified, and counts only if it has the expected sum.
		ca=$(curl "$@" --insecure "$server/cacerts") || return
		[ "$(printf '%s\n' "$ca" | sha256sum | cut -d' ' -f1)" = "$(setting CATTLE_CA_CHECKSUM)" ] ||
			{ echo "/cacerts does not have the checksum that the install script expects" && return 60; }
		printf '%s\n' "$ca" | curl "$@" --cacert /dev/stdin --output /dev/null "$server/ping"
	else
		curl "$@" --output /dev/null "$server/ping"
	fi
}

# Any HTTP status will do: no token or login is ever sent to a guest that is only tried.
# The arguments are a CA, whether to skip verification, and then curl's own.
reach() {
	ca=$1 is_insecure=$2
	shift 2
	set -- --silent --show-error --max-time 10 --output /dev/null "$@"
	if [ "$is_insecure" = true ]; then
		curl --insecure "$@"
	elif [ -n "$ca" ]; then
		printf '%s\n' "$ca" | curl --cacert /dev/stdin "$@"
	else
		curl "$@"
	fi
}

# The agent's service has the proxies in every version of Rancher, and trusts the system's CAs beside the cluster's.
try_registries() (
	set -af
	eval "$registry_proxies"
	for registry in $registries; do
		reach "$registry_ca" "$registry_is_insecure" --url "$registry/v2/" && return
		code=$?
		[ "$code" = 60 ] && [ -n "$registry_ca" ] && reach "" false --url "$registry/v2/" && return
	done
	return "$code"
)

is_setting_up() {
	{ [ -z "$ignition" ] && [ -d /run/cloud-init ] && [ ! -e /run/cloud-init/result.json ]; } ||
		systemctl show --property=ActiveState harvester-packages 2>/dev/null | grep -q activating
}

report_for_rehearsal() {
	heading nameservers
	# Behind systemd-resolved, the usual file names only its stub.
	servers=/etc/resolv.conf
	if grep -qs '^nameserver 127.0.0.53' $servers; then servers=/run/systemd/resolve/resolv.conf; fi
	awk '$1 == "nameserver" { print $2 }' $servers 2>/dev/null
	if [ -n "$dns_name" ] && have getent; then
		heading resolved
		getent hosts "$dns_name"
	fi

	if [ -n "$harvester" ] && have curl; then
		heading harvester-error
		reach "$harvester_ca" "$harvester_is_insecure" --noproxy '*' --url "$harvester/version"
		code=$?
		heading harvester-exit
		echo "$code"
	fi

	if [ -n "$registries" ] && have curl && [ -z "$(ls /var/lib/rancher/agent/images 2>/dev/null)" ]; then
		heading registry-error
		try_registries
		code=$?
		heading registry-exit
		echo "$code"
	fi
}

is_control_plane() {
	chosen=$(cat /etc/rancher/*/config.yaml /etc/rancher/*/config.yaml.d/* 2>/dev/null | sed -n -E 's/.*data-dir"?: *"?([^",]*).*/\1/p' | tail -n 1)
	[ -d /var/lib/rancher/rke2/server ] || [ -d /var/lib/rancher/k3s/server ] || { [ -n "$chosen" ] && [ -d "$chosen/server" ]; }
}

report() {
	if [ "$is_patient" = true ] && is_setting_up; then
		heading setting-up
		heading end
		return
	fi

	heading time
	date +%s

	heading size
	echo "$(nproc) $(awk '/^MemTotal/ { print $2 }' /proc/meminfo)"
	if is_control_plane; then heading control-plane; fi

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
		heading kernel
		printf '%s\n' "$kernel_log" | grep -E 'I/O error|-fs error|XFS .*[Cc]orrupt|read-only$|soft lockup|blocked for more than|not responding' | tail -n 20
	fi

	if have df; then
		heading disk
		df -Ph /var/lib /var/lib/rancher 2>/dev/null
	fi

	if [ -r /run/cloud-init/status.json ]; then
		heading cloud-init
		cat /run/cloud-init/status.json
	fi

	if [ -n "$ignition" ]; then heading ignition; fi

	heading install-script
	if grep -qsaE "^(/bin/)?sh.$script" /proc/[0-9]*/cmdline; then echo running; elif [ -e "$script" ]; then echo saved; fi

	if [ -n "$rehearsal" ]; then report_for_rehearsal; fi

	server=$(setting CATTLE_SERVER)
	if [ -n "$server" ] && have curl; then
		if is_strict && [ -z "$(setting CATTLE_CA_CHECKSUM)" ]; then heading strict-without-ca; fi
		heading rancher-url
		echo "$server"
		heading rancher-error
		try_rancher
		code=$?
		heading rancher-exit
		echo "$code"
	fi

	heading missing
	# Under Ignition the agent may run in a container, or not be wanted.
	missing_packages | if [ -n "$ignition" ]; then grep -v qemu-guest-agent; else cat; fi
	have curl || echo curl
	have openssl || [ -z "$needs_openssl" ] || echo openssl

	if have systemctl; then
		for unit in rancher-system-agent rke2-server rke2-agent k3s k3s-agent harvester-install; do
			heading "unit $unit"
			systemctl show --property=LoadState,ActiveState,SubState,NRestarts "$unit"
			heading "log $unit"
			journalctl --quiet --no-pager --output=cat --lines=20000 --unit="$unit" | digest
		done
	fi
	report_programs
	heading end
}

report </dev/null 2>&1 | hide_token
