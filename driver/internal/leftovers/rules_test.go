package leftovers

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyRanchersNamesAreTakenForMachines(t *testing.T) {
	j := newJudge(holdings{}, known{pools: map[string]bool{"shop-web": true}})
	for name, isMachine := range map[string]bool{
		"old-cp-x7k2p-q9z4m":        true,
		"old-cp-1f3a9e0c-q9z4m":     true, // Rancher 2.6 to 2.8.
		"old-cp-5d8b7c9f64-q9z4m":   true,
		"shop-web-24567-89245":      true, // Its pool vouches for it.
		"build-farm-10001-20002":    false,
		"db-prod-mysql-node1":       false,
		"shop-web":                  false,
		"shop-web-x7k2p-q9z4m-copy": false,
		"x7k2p-q9z4m":               false,
	} {
		assert.Equal(t, isMachine, j.namedByRancher(name) != "", name)
	}
}
