NAME    := docker-machine-driver-harvester
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
COMMIT  ?= $(shell git rev-parse --verify --quiet HEAD 2>/dev/null || echo unknown)
PREFIX  ?= $(if $(shell test -w /usr/local/bin && echo yes),/usr/local,$(HOME)/.local)
CACHE   := $(CURDIR)/.cache
RELEASE := $(shell sed -n 's/^module //p' go.mod)/driver/internal/platform/release
LDFLAGS := -s -w -buildid= -X $(RELEASE).Version=$(VERSION) -X $(RELEASE).Commit=$(COMMIT)$(if $(RELEASE_URL), -X $(RELEASE).URL=$(RELEASE_URL))

# One set of build settings everywhere, so that all targets share Go's cache.
export CGO_ENABLED := 0
# Without inlining (-l) and debug data, builds are quicker and the driver is smaller. It waits far more than it computes.
export GOFLAGS := -trimpath -buildvcs=false '-gcflags=all=-l -dwarf=false' -gcflags=std=-dwarf=false
export PATH := $(CACHE)/tools/bin:$(PATH)

# The compiler is quicker when it collects garbage less often.
GO   := GOGC=400 GOMEMLIMIT=2GiB go
# "make lint" runs go vet, which here would analyse every dependency once more.
TEST := $(GO) test -vet=off
E2E  := $(GO) test -C e2e -vet=off -count=1 -timeout=40m -parallel=8
FAULT_SEED ?= 1
PRIVATE_NETWORK := $(CURDIR)/scripts/private-network.sh

.PHONY: build install sbom-tool dist control-plane bed-modules bed guest-image rancher-bed rancher-needs install-tools node-tools demo demo-rancher
.PHONY: test test-unit test-e2e test-race test-release test-faults test-guest test-rancher test-life test-guides test-node test-images
.PHONY: fuzz bench lint docs plans clean

build:
	@echo "Building the driver (about 2 minutes the first time)"
	$(GO) build -ldflags '$(LDFLAGS)' -o bin/$(NAME) ./cmd/$(NAME)

install: build
	install -d "$(PREFIX)/bin"
	install -m 0755 bin/$(NAME) "$(PREFIX)/bin/"
	@case ":$$PATH:" in *":$(PREFIX)/bin:"*) ;; *) echo "Add $(PREFIX)/bin to your PATH." ;; esac

sbom-tool:
	@command -v cyclonedx-gomod >/dev/null || GOBIN="$(CACHE)/tools/bin" go install github.com/CycloneDX/cyclonedx-gomod/cmd/cyclonedx-gomod@v1.10.0

dist: sbom-tool
	VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' scripts/dist.sh

control-plane:
	@scripts/control-plane.sh "$(CACHE)/control-plane"

RANCHER_MACHINE := github.com/rancher/machine/cmd/rancher-machine
BED_PACKAGES    := $(RANCHER_MACHINE) ./rig ./bed/fleet ./bed/oversize

bed-modules:
	@$(GO) list -C e2e -deps $(BED_PACKAGES) >/dev/null

# One command compiles all, which keeps every core busy. The suites' own "go test -p 1" would use only one.
bed: build control-plane
	@echo "Building rancher-machine and the test bed (about 5 minutes the first time)"
	$(GO) list -C e2e -export $(BED_PACKAGES) >/dev/null
	$(GO) build -C e2e -ldflags '-s -w' -o "$(CACHE)/bin/" $(RANCHER_MACHINE)

guest-image:
	@scripts/guest-tools.sh
	@scripts/guest-image.sh "$(CACHE)/guest"

ifeq ($(GUEST),qemu)
demo: bed guest-image
	$(GO) run -C e2e -exec "$(PRIVATE_NETWORK)" ./cmd/demo -qemu
else
demo: bed
	$(GO) run -C e2e ./cmd/demo
endif

# Rancher's controllers, and Cluster API's, are modules of their own.
# They run with no way out, so all that they need is fetched here: the bed makes a release there.
rancher-bed: rancher-needs bed sbom-tool install-tools
	@echo "Building Rancher's and Cluster API's controllers (about 5 minutes the first time)"
	$(GO) build -C e2e/rancherserver -ldflags '-s -w' -o "$(CACHE)/bin/" .
	$(GO) build -C e2e/clusterapi -ldflags '-s -w' -o "$(CACHE)/bin/" .
	$(GO) build -C e2e -o "$(CACHE)/bin/" ./cmd/container

rancher-needs:
	@scripts/rancher-needs.sh

ifeq ($(GUEST),qemu)
demo-rancher: rancher-bed guest-image
	$(GO) run -C e2e -exec "$(PRIVATE_NETWORK)" ./cmd/demo-rancher -qemu
else
demo-rancher: rancher-bed
	$(GO) run -C e2e -exec "$(PRIVATE_NETWORK)" ./cmd/demo-rancher
endif

# Downloads and unit tests leave the cores idle, so each runs beside a build.
test:
	@$(MAKE) --no-print-directory -j3 build control-plane bed-modules
	@$(MAKE) --no-print-directory -j2 -o build -o control-plane test-unit bed
	@$(MAKE) --no-print-directory -o build -o bed test-e2e

test-unit:
	@echo "Running the unit tests"
	$(TEST) ./...

# With RUN, only the suites that have such a test are built and run.
SUITES := machine fleet fetch
ifneq ($(RUN),)
SUITES := $(shell cd e2e && for suite in $(SUITES); do \
	grep -ho '^func Test[A-Za-z0-9]*' $$suite/*_test.go | cut -c6- | grep -qE '$(firstword $(subst /, ,$(RUN)))' && echo $$suite; done)
endif

test-e2e: build $(if $(filter-out fetch,$(SUITES)),bed)
	@test -n "$(SUITES)" || { echo "No end-to-end test matches RUN" >&2; exit 1; }
	@echo "Running the end-to-end tests (all take about 5 minutes), with the fault schedules of FAULT_SEED=$(FAULT_SEED)"
	FAULT_SEED=$(FAULT_SEED) $(E2E) -p 1 -run '$(RUN)' $(addprefix ./,$(SUITES))

# It needs a C compiler. Two end-to-end tests take part, since no unit test reaches all of the concurrent code.
test-race: bed
	CGO_ENABLED=1 $(TEST) -race ./...
	CGO_ENABLED=1 $(GO) build -race -o "$(CACHE)/race/" ./cmd/$(NAME)
	$(E2E) -run '^TestNoRace' ./machine -race-build "$(CACHE)/race"

test-release: bed sbom-tool
	$(E2E) ./release

test-faults: bed
	$(E2E) -v -run '^TestFaults$$' ./machine -all-faults

test-guest: bed guest-image
	@echo "Booting real guests under emulation (about 10 minutes)"
	$(E2E) -parallel=3 -v -tags guest -exec "$(PRIVATE_NETWORK)" ./guest

install-tools: rancher-needs
	@scripts/install-tools.sh "$(CACHE)/install"

test-rancher: rancher-bed guest-image
	@scripts/release-modules.sh 78341cf && scripts/release-modules.sh 2be0609
	@echo "Provisioning pools with Rancher's controllers, and trying the install (about 12 minutes)"
	$(E2E) -exec "$(PRIVATE_NETWORK)" -run '$(RUN)' ./pools ./delivery

test-life: rancher-bed
	@echo "Taking three clusters through their whole life under Rancher's planner"
	$(E2E) -exec "$(PRIVATE_NETWORK)" -run '$(RUN)' ./life

# With UPDATE=1, it writes the commands' output into the guides.
test-guides: bed install-tools
	@echo "Running the commands of the manual's guides"
	$(E2E) -exec "$(PRIVATE_NETWORK)" ./guides

node-tools: install-tools
	@scripts/node-tools.sh "$(CACHE)"

test-node: bed node-tools
	@echo "Installing the chart on a real kubelet (about 4 minutes)"
	$(E2E) -exec "$(CURDIR)/scripts/private-node.sh" ./node

test-images: build
	scripts/test-images.sh

fuzz:
	scripts/fuzz.sh

bench: bed
	go run -C e2e ./cmd/bench $(if $(PEER),-peer "$(abspath $(PEER))")

# These linters also analyse all that a module imports. For Rancher that takes over 8 minutes and 5 GB.
SHALLOW := --disable staticcheck,govet,unused

# Cached results name their files by path, so another checkout must not reuse them.
lint: export GOLANGCI_LINT_CACHE := $(CACHE)/lint$(CURDIR)
lint:
	go list -m all >/dev/null
	go build ./... && go vet ./...
	go build -C e2e ./... && go vet -C e2e -tags guest ./...
	golangci-lint run ./...
	cd e2e && golangci-lint run --build-tags guest ./...
	for module in rancherserver rancherserver/client rancherserver/graph clusterapi; do (cd e2e/$$module && go vet ./... && golangci-lint run $(SHALLOW) ./...) || exit; done
	shellcheck .ci/run $$(git ls-files '*.sh')
	actionlint

# Rewrites what tests compare with: the commands' output, and the manual's tables of options and codes.
docs:
	UPDATE=1 $(TEST) ./driver/...

# Makes the Terraform plans that the tests read again. It needs micromamba.
plans:
	scripts/plans.sh "$(CACHE)/tofu"

clean:
	rm -rf bin dist
