name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        targets:
          - test
          - test-race
          - test-release test-images
          - test-guest
          - test-node
          - test-life test-guides
          - test-rancher
          - lint
    name: ${{ matrix.targets }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      # The guest and job tests need root, for namespaces of their own.
      - run: |
          git config --global --add safe.directory '*'
          sudo --preserve-env env "PATH=$PATH" .ci/run ${{ matrix.targets }}
