// Package fetch tests downloads. It needs no API server.
package fetch

import (
	"testing"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/bed"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m, bed.Offline) }
