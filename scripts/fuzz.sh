#!/bin/sh
# Runs every fuzz target for FUZZTIME, 20s by default. "make test" runs their seeds.
set -eu

git grep -o '^func Fuzz[A-Za-z]*' -- 'driver/*_test.go' | while IFS=' ' read -r place target; do
	go test -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZTIME:-20s}" "./$(dirname "$place")"
done
