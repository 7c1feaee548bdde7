# shellcheck shell=sh disable=SC2154,SC2016 # The driver puts the variables above this line.
# Has missing packages installed beside Rancher's script, which must not wait for a slow mirror:
# the user's last command may have scheduled a reboot. A unit does it, which RKE2 and K3s wait for,
# and which runs again at each boot until it has got to its end.
eval "$packages"
start_agent
[ -n "$(missing_packages)" ] || exit 0

# Applying a snapshot swaps /etc, and could lose what Rancher's script writes at that moment. So there it must wait.
if has_read_only_root; then
	install_missing
	exit 0
fi

unit=harvester-packages.service
units=/etc/systemd/system
script=/var/lib/harvester-driver/packages.sh

mkdir -p "${script%/*}"
(
	umask 077 # The variables may hold a proxy's password.
	{
		[ ! -r "$exports" ] || cat "$exports"
		printf '%s\n' 'PATH=$PATH:/usr/sbin:/usr/bin:/sbin:/bin' "$packages" install_missing
		echo "rm -f $script $units/multi-user.target.wants/$unit"
	} >"$script"
)

if [ ! -d /run/systemd/system ]; then
	nohup sh "$script" </dev/null &
	exit 0
fi

cat >"$units/$unit" <<END
[Unit]
Description=Install the packages that Kubernetes needs and the image lacks
ConditionPathExists=$script
Wants=network-online.target
After=network-online.target
Before=rke2-server.service rke2-agent.service k3s.service k3s-agent.service

[Service]
Type=oneshot
ExecStart=/bin/sh $script
END
# "systemctl enable" would reload all units, which takes seconds.
mkdir -p "$units/multi-user.target.wants"
ln -sf "../$unit" "$units/multi-user.target.wants/$unit"
echo "harvester driver: $unit installs the missing packages"
systemctl start --no-block "$unit"
exit 0
