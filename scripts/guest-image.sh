#!/usr/bin/env bash
# Builds the test bed's Debian guest into the given folder. Needs root.
#   complete.img  has the guest agent      root/  its files, for running cloud-init without a boot
#   bare.img      lacks the guest agent    repo/  an apt source that holds the agent
#   ignition.img  has Ignition in place of cloud-init, networkd, a read-only /usr and no agent
#   programs/     dnf, zypper, netplan and nmcli, which the tests run without a boot
set -euo pipefail

out=${1:?usage: guest-image.sh FOLDER}
recipe=$(sha256sum <"$0")
[ "$(cat "$out/recipe" 2>/dev/null)" = "$recipe" ] && exit 0

echo "Building the Debian guest image (about 3 minutes, once)"
rm -rf "$out"
mkdir -p "$out/repo"
out=$(cd "$out" && pwd)
root=$out/root

mmdebstrap --quiet --variant=essential --architectures=amd64 \
	--include=dnf,zypper,rpm,createrepo-c,netplan.io,network-manager bookworm "$out/programs" &
programs=$!

packages=systemd,systemd-sysv,udev,dbus,cloud-init,openssh-server,sudo,qemu-guest-agent,ifupdown
packages+=,isc-dhcp-client,iproute2,iptables,netbase,curl,ca-certificates,e2fsprogs,resolvconf
packages+=,linux-image-cloud-amd64,initramfs-tools,zstd

# shellcheck disable=SC2016 # mmdebstrap expands $1 to the new root.
mmdebstrap --quiet --variant=apt --architectures=amd64 --include="$packages" \
	--essential-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
	--essential-hook='echo MODULES=list >"$1/etc/initramfs-tools/conf.d/small"' \
	--customize-hook='printf "virtio_pci\nvirtio_blk\n" >>"$1/etc/initramfs-tools/modules"' \
	--customize-hook='chroot "$1" update-initramfs -u' \
	--customize-hook='chroot "$1" sh -c "cd /tmp && apt-get download -qq qemu-guest-agent ignition"' \
	--customize-hook="mv \"\$1\"/tmp/qemu-guest-agent_*.deb '$out/repo/agent.deb'" \
	--customize-hook="mv \"\$1\"/tmp/ignition_*.deb '$out/ignition.deb'" \
	bookworm "$root"

{
	dpkg-deb --field "$out/repo/agent.deb"
	echo "Filename: ./agent.deb"
	echo "Size: $(stat -c %s "$out/repo/agent.deb")"
	echo "SHA256: $(sha256sum <"$out/repo/agent.deb" | cut -d' ' -f1)"
} >"$out/repo/Packages"

# The guest talks to the bed alone: no metadata services, mirrors or time servers.
echo 'datasource_list: [NoCloud, None]' >"$root/etc/cloud/cloud.cfg.d/99-bed.cfg"
rm -f "$root"/etc/apt/sources.list.d/* "$root"/etc/apt/apt.conf.d/99mmdebstrap "$root"/etc/ssh/ssh_host_*
echo 'deb [trusted=yes] http://198.51.100.1:8080/ ./' >"$root/etc/apt/sources.list"
echo 'nameserver 198.51.100.1' >"$root/etc/resolvconf/resolv.conf.d/base"
rm -f "$root"/etc/resolvconf/resolv.conf.d/{original,tail}
ln -sf ../run/resolvconf/resolv.conf "$root/etc/resolv.conf"
echo 'localhost' >"$root/etc/hostname"
echo '127.0.0.1 localhost' >"$root/etc/hosts"
echo '/dev/disk/by-label/root / ext4 defaults 0 0' >"$root/etc/fstab"
# Under emulation an RSA host key and a locale each cost many seconds.
printf 'ssh_genkeytypes: [ed25519]\nlocale: false\n' >>"$root/etc/cloud/cloud.cfg.d/99-bed.cfg"
for unit in apt-daily.timer apt-daily-upgrade.timer systemd-timesyncd.service e2scrub_all.timer \
	e2scrub_reap.service fstrim.timer dpkg-db-backup.timer getty-static.service getty@tty1.service; do
	ln -sf /dev/null "$root/etc/systemd/system/$unit"
done

# A stand-in for Docker, whose port "rancher-machine start" waits for.
printf '[Socket]\nListenStream=2376\nAccept=yes\n' >"$root/etc/systemd/system/docker-port.socket"
printf '[Service]\nExecStart=/bin/true\n' >"$root/etc/systemd/system/docker-port@.service"
mkdir -p "$root/etc/systemd/system/sockets.target.wants"
ln -s ../docker-port.socket "$root/etc/systemd/system/sockets.target.wants/"

cp "$root"/boot/vmlinuz-* "$out/kernel"
cp "$root"/boot/initrd.img-* "$out/initrd"
mke2fs -q -t ext4 -L root -d "$root" "$out/complete.img" 2G
chroot "$root" dpkg --purge qemu-guest-agent >/dev/null
mke2fs -q -t ext4 -L root -d "$root" "$out/bare.img" 2G

# The package's own wiring needs dracut. In its place, this runs Ignition's stages just before systemd starts.
immutable=$out/immutable
cp -a "$root" "$immutable"
dpkg-deb --fsys-tarfile "$out/ignition.deb" | tar -xO ./usr/lib/dracut/modules.d/30ignition/ignition >"$immutable/usr/sbin/ignition"
rm -f "$immutable/sbin/init" "$immutable/etc/machine-id" "$immutable/var/lib/dbus/machine-id"
cat >"$immutable/sbin/init" <<'END'
#!/bin/sh -e
export PATH=/usr/sbin:/usr/bin
if mkdir /sysroot 2>/dev/null; then
	mount --bind / /sysroot
	for stage in fetch files; do ignition --platform=kubevirt --root=/sysroot --stage=$stage --log-to-stdout; done
	umount /sysroot
fi
mount --bind -o ro /usr /usr
exec /lib/systemd/systemd
END
chmod +x "$immutable/sbin/init" "$immutable/usr/sbin/ignition"
# Ignition always relabels what it wrote, and this guest has no SELinux.
mkdir -p "$immutable/etc/selinux"
printf 'SELINUX=disabled\nSELINUXTYPE=none\n' >"$immutable/etc/selinux/config"
ln -s /usr/bin/true "$immutable/usr/sbin/setfiles"
touch "$immutable/etc/cloud/cloud-init.disabled"
echo 'disable *' >"$immutable/usr/lib/systemd/system-preset/99-bed.preset"
echo 'AuthorizedKeysFile .ssh/authorized_keys .ssh/authorized_keys.d/ignition' >"$immutable/etc/ssh/sshd_config.d/bed.conf"
ssh-keygen -q -t ed25519 -N '' -f "$immutable/etc/ssh/ssh_host_ed25519_key"
chroot "$immutable" systemctl --quiet mask networking.service systemd-firstboot.service
chroot "$immutable" systemctl --quiet enable systemd-networkd.service
mke2fs -q -t ext4 -L root -d "$immutable" "$out/ignition.img" 2G
rm -rf "$immutable" "$out/ignition.deb"

wait "$programs"
echo "$recipe" >"$out/recipe"
