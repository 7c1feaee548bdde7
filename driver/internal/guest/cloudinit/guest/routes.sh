# shellcheck shell=sh
# Adds the routes and metrics that cloud-init's renderers drop. The driver appends the calls to these functions.

# route FAMILY TO VIA NIC [METRIC] adds a route if it is missing. Under ifupdown, cloud-init needs a "route" command
# that images may lack, and SUSE's flavour of sysconfig writes routes only where SUSE has patched cloud-init.
route() {
	ip "-$1" route show "$2" via "$3" dev "$4" | grep -q . || ip "-$1" route append "$2" via "$3" dev "$4" ${5:+metric "$5"}
}

# manage NIC SETTING... changes the NIC's profile, if the guest has NetworkManager.
manage() {
	nic=$1
	shift
	profile=$(timeout 20 nmcli -g GENERAL.CONNECTION device show "$nic" 2>/dev/null)
	[ -z "$profile" ] || { timeout 20 nmcli connection modify "$profile" "$@" && timeout 20 nmcli device reapply "$nic"; }
}

# rank NIC METRIC sets the NIC's route metric, since NetworkManager ranks NICs in the order in which they come up.
rank() { manage "$1" ipv4.route-metric "$2" ipv6.route-metric "$2"; }

# rank_lease NIC METRIC does the same for the other network managers, which give every DHCP lease the same metric.
# Network data has no setting for this that all renderers support.
rank_lease() {
	for file in "/run/systemd/network/10-netplan-$1.network" "/etc/systemd/network/10-cloud-init-$1.network"; do
		folder=/etc/systemd/network/${file##*/}.d
		if [ -e "$file" ] && [ ! -e "$folder/harvester-rank.conf" ]; then
			mkdir -p "$folder"
			printf '[DHCPv4]\nRouteMetric=%s\n[IPv6AcceptRA]\nRouteMetric=%s\n' "$2" "$2" >"$folder/harvester-rank.conf"
			timeout 20 networkctl reload && timeout 20 networkctl reconfigure "$1"
		fi
	done
	if [ -d /etc/dhcp/dhclient-enter-hooks.d ]; then
		# shellcheck disable=SC2016 # dhclient's script expands it.
		printf '[ "$interface" != %s ] || IF_METRIC=%s\n' "$1" "$2" >"/etc/dhcp/dhclient-enter-hooks.d/harvester-rank-$1"
	fi
	file=/etc/sysconfig/network/ifcfg-$1
	if [ -e "$file" ] && ! grep -q ^DHCLIENT_ROUTE_PRIORITY= "$file"; then
		echo "DHCLIENT_ROUTE_PRIORITY=$2" >>"$file"
		timeout 60 wicked ifreload "$1"
	fi
}

# spare is like route, for the gateway of a NIC after the first. That gateway is not in the network data, because a
# renderer that drops its metric could make it the default route. It is also added to the network manager's
# configuration, or the manager would delete it when it sets the NIC up again.
spare() {
	manage "$4" "ipv$1.gateway" "$3"
	if [ -e "/run/systemd/network/10-netplan-$4.network" ]; then
		mkdir -p "/etc/systemd/network/10-netplan-$4.network.d"
		printf '[Route]\nGateway=%s\nMetric=%s\n' "$3" "$5" >"/etc/systemd/network/10-netplan-$4.network.d/harvester-$1.conf"
	fi
	route "$@"
}
