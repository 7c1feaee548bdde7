#!/bin/sh
# Fetches the Go modules of an earlier release, so that a test can build it where there is no way out.
set -eu

commit=${1:?usage: release-modules.sh COMMIT}
# The tests skip themselves in a checkout without that history.
git cat-file -e "$commit" 2>/dev/null || exit 0

source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT
git archive "$commit" go.mod go.sum | tar -x -C "$source"
go mod download -C "$source"
