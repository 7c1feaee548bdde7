version: "2"

run:
  timeout: 30m

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - lll
    - misspell
    - nolintlint
    - unconvert
    - unparam
  settings:
    depguard:
      # Imports point down the list in docs/architecture.md, so each part is denied those above it.
      rules:
        delivery:
          files: ["**/driver/internal/delivery/**"]
          deny:
            - &cli {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/cli}
        fleet:
          files: ["**/driver/internal/fleet/**"]
          deny:
            - *cli
            - &delivery {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/delivery}
        rancher:
          files: ["**/driver/internal/rancher/**"]
          deny:
            - *cli
            - *delivery
            - &fleet {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet}
        machine:
          files: ["**/driver/internal/machine/**"]
          deny:
            - *cli
            - *delivery
            - *fleet
            - &rancher {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/rancher}
        guest:
          files: ["**/driver/internal/guest/**"]
          deny:
            - *cli
            - *delivery
            - *fleet
            - *rancher
            - &machine {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine}
        kube:
          files: ["**/driver/internal/kube/**"]
          deny:
            - *cli
            - *delivery
            - *fleet
            - *rancher
            - *machine
            - &guest {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest}
        spec:
          files: ["**/driver/internal/spec/**"]
          deny:
            - *cli
            - *delivery
            - *fleet
            - *rancher
            - *machine
            - *guest
            - &kube {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube}
        problem:
          files: ["**/driver/internal/problem/**"]
          deny:
            - *cli
            - *delivery
            - *fleet
            - *rancher
            - *machine
            - *guest
            - *kube
            - &spec {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec}
        platform:
          files: ["**/driver/internal/platform/**"]
          deny:
            - *cli
            - *delivery
            - *fleet
            - *rancher
            - *machine
            - *guest
            - *kube
            - *spec
            - &problem {pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem}
        workflows:
          files: ["**/driver/internal/machine/*/*.go"]
          deny: [{pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine$, desc: the workflows use their parts}]
        pure:
          files:
            - "**/driver/internal/machine/manifest/*.go"
            - "**/driver/internal/machine/ownership/*.go"
            - "**/driver/internal/machine/status/*.go"
            - "**/driver/internal/guest/**"
            - "!$test"
          deny: [*kube]
        testkit:
          files: ["**/driver/**", "!**/driver/internal/testkit/**", "!$test"]
          deny: [{pkg: github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit, desc: it is for tests}]
    errcheck:
      # These record a problem, and return it only so that more can be added to it.
      exclude-functions:
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem.Report).Fail
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem.Report).Warn
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem.Problem).Advise
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem.Problem).Suggest
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem.Problem).SuggestOrList
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec.reader).invalid
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec.reader).ignored
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec.reader).invalidUnlessStock
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit.partReader).fail
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose.machine).lookInside
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose.machine).readMoreOfVM
    lll:
      tab-width: 4
    gocognit:
      min-complexity: 35
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A long message stays whole, so that a search finds it.
      - linters: [lll]
        source: '"[^"]{50,}"|`[^`]{50,}`'
      # Test data in JSON or YAML may keep its own lines.
      - linters: [lll]
        path: _test\.go
        source: '[{\[].*[}\]]|#cloud-config|^[^\t]'

issues:
  max-same-issues: 0
  max-issues-per-linter: 0

formatters:
  enable:
    - gofmt
