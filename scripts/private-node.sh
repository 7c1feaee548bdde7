#!/bin/sh
# Runs a command where a kubelet can do no harm to this machine: with its own processes, mounts and host name,
# and a network with no way out. All of it ends with the command. Needs root.
set -eu
if [ $$ != 1 ]; then
	exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi

ip link set lo up
echo node-1 >/proc/sys/kernel/hostname
mount -n --make-rshared /
for folder in /run /var/lib /var/log; do
	mount -n -t tmpfs tmpfs "$folder"
done

# The kernel's settings are the whole machine's, but for the network's. The kubelet insists on three, and gets copies.
mount -n --bind /proc/sys /proc/sys
mount -n --bind /proc/sys/net /proc/sys/net
mount -n -o remount,bind,ro /proc/sys
pretend() {
	copy=/run/$(basename "$1")
	echo "$2" >"$copy"
	mount -n --bind "$copy" "/proc/sys/$1"
}
pretend kernel/panic 10
pretend kernel/panic_on_oops 1
pretend vm/overcommit_memory 1

# Not by exec: this shell stays, to reap the containers' orphans.
PRIVATE_NODE=yes "$@"
