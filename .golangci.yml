version: "2"

run:
  timeout: 30m

linters:
  default: standard
  enable:
    - copyloopvar
    - durationcheck
    - errorlint
    - gocognit
    - lll
    - misspell
    - nolintlint
    - unconvert
    - unparam
  settings:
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
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/guest/cloudinit.partReader).fail
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose.review).find
        - (*github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet/diagnose.Finding).showing
    lll:
      tab-width: 4
    gocognit:
      min-complexity: 35
  exclusions:
    presets:
      - std-error-handling
    rules:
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
