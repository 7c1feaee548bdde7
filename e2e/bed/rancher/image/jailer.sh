#!/bin/sh
# Stands in for Rancher's script of this name, which copies a whole SUSE system. A static driver needs none of it.
set -eu
mkdir -p "/opt/jail/$1/var/lib/rancher/management-state"
cp -R /opt/drivers/management-state/bin "/opt/jail/$1/var/lib/rancher/management-state"
