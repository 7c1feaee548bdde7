#!/bin/sh
# Runs a command in a new network namespace that has only loopback, and so no way out. Needs root.
exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
