package preflight

import (
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/kube"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/machine/ipam"
)

// Shared caches the large reads of one run, so that many pools cost little more than one. Its zero value is ready.
type Shared struct {
	Addresses ipam.Reader
	hosts     kube.Memo[hosts]
	sightings kube.Memo[[]sighting]
	rights    kube.Memo[[]string]
}
