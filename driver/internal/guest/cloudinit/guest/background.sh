# shellcheck shell=sh disable=SC2154,SC2016 # The driver puts the variables above this line.
# Installs missing packages in the background. Rancher's script must not wait for a slow mirror, because the user's last
# command may have scheduled a reboot. A systemd unit does the work. RKE2 and K3s wait for that unit, and it runs again
# at each boot until it has finished once.
eval "$packages"
start_agent
[ -n "$(missing_packages)" ] || exit 0

# Applying a snapshot swaps /etc, which could lose what Rancher's script is writing. So install in the foreground.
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
