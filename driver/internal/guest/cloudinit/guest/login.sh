# shellcheck shell=sh disable=SC2154 # The driver puts the variables above this line.
# Makes sure that the SSH user exists, with the machine's key and sudo. An entry under "users:"
# would displace the image's default user, and lose to the user's own entry of the same name.
set -eu

if ! getent passwd "$user" >/dev/null; then
	shell=$(command -v bash || echo /bin/sh)
	set -- --user-group
	if getent group "$user" >/dev/null; then set -- --gid "$user"; fi
	# '*' is no password, yet not a locked account, which sshd may refuse.
	useradd --create-home --shell "$shell" --password '*' "$@" "$user"
fi
uid=$(id -u "$user")
folder=$(getent passwd "$user" | cut -d: -f6)/.ssh

umask 077
mkdir -p "$folder"
{
	# For root, cloud-init has listed the key with a command that refuses the login.
	grep -svF "$machine_key" "$folder/authorized_keys" || true
	printf '%s\n' "$machine_key" "$more_keys" | grep .
} >"$folder/authorized_keys.new"
mv "$folder/authorized_keys.new" "$folder/authorized_keys"
chown "$uid:$(id -g "$user")" "$folder" "$folder/authorized_keys"
if command -v restorecon >/dev/null; then restorecon -R "$folder" || true; fi

if [ "$uid" != 0 ]; then
	mkdir -p /etc/sudoers.d
	# By number, so that no name needs escaping.
	echo "#$uid ALL=(ALL) NOPASSWD:ALL" >/etc/sudoers.d/91-harvester-ssh-user
	chmod 0440 /etc/sudoers.d/91-harvester-ssh-user
fi

if [ -n "$password" ]; then
	printf '%s:%s\n' "$user" "$password" | chpasswd
fi
