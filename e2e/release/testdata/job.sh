#!/bin/sh
# Plays Rancher's provisioning job as user 1000, in a mount namespace that the caller has made.
# The folder $1 holds what the job's image and pod would: bin, opt, ssl and home.
set -eu
job=$1
shift

mkdir -p "$job/dev"
mount -t tmpfs tmpfs "$job/dev"
for device in null urandom termination-log; do : >"$job/dev/$device"; done
mount --bind /dev/null "$job/dev/null"
mount --bind /dev/urandom "$job/dev/urandom"
mount --bind "$job/termination-log" "$job/dev/termination-log"
mount --move "$job/dev" /dev
mount --bind "$job/bin" /usr/local/bin
mount --bind "$job/opt" /opt
# The job's script hashes each of the system's roots with a run of openssl, so it gets only their bundle.
mkdir -p "$job/roots"
cp /etc/ssl/certs/ca-certificates.crt "$job/roots/"
mount --bind "$job/roots" /etc/ssl/certs

cd "$job/home"
export HOME="$job/home" TMPDIR="$job/home" SSL_CERT_DIR="$job/ssl" PATH=/usr/local/bin:/usr/bin:/bin
exec setpriv --reuid=1000 --regid=1000 --clear-groups entrypoint.sh "$@"
