#!/bin/sh
# Plays a guest that has dnf or zypper, as its argument says, and a local repository with stand-ins for two packages.
# Standard input is the driver's script. It runs among other systems' tools, in mounts of its own.
set -e
manager=$1
export HOME=/root
cat >/tmp/driver.sh
for folder in /etc/zypp /etc/dnf /var /opt /root /run; do mount -t tmpfs none $folder; done
mkdir -p /var/tmp /var/log /var/cache /var/lib /etc/zypp/repos.d /etc/dnf/repos.d /tmp/repo /tmp/bin

for pair in qemu-guest-agent:qemu-ga iptables:iptables; do
	cat >/tmp/package.spec <<END
Name: ${pair%:*}
Version: 1
Release: 1
Summary: A stand-in
License: none
BuildArch: noarch
%description
%install
install -D -m 755 /dev/null %{buildroot}/opt/bin/${pair#*:}
%files
/opt/bin/${pair#*:}
END
	rpmbuild --quiet -bb --define '_rpmdir /tmp/repo' --define '__os_install_post %{nil}' /tmp/package.spec
done
createrepo_c --quiet /tmp/repo
printf '[local]\nname=local\nbaseurl=file:///tmp/repo\ngpgcheck=0\n' | tee /etc/zypp/repos.d/local.repo >/etc/dnf/repos.d/local.repo
printf '[main]\nreposdir=/etc/dnf/repos.d\n' >/etc/dnf/dnf.conf

# The guest has every program but the other package managers.
ln -s /usr/bin/* /tmp/bin/
rm -f /tmp/bin/apt-get /tmp/bin/dnf /tmp/bin/zypper /tmp/bin/systemctl
ln -s "/usr/bin/$manager" /tmp/bin/
# shellcheck disable=SC2016 # The stand-in expands these itself.
printf '#!/bin/sh\n[ "$1" != is-active ] && echo "systemctl $*"\n' >/tmp/bin/systemctl
chmod +x /tmp/bin/systemctl

PATH=/tmp/bin:/opt/bin sh -c '. /tmp/driver.sh; install_missing; echo "still missing: [$(missing_packages)]"'
