// Package release tests the release's files, and Rancher's job with them.
package release

import (
	"testing"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m, bed.Start) }
