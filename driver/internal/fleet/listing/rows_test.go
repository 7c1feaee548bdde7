package listing

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/fleet"
)

func TestAnAddressClashesOnlyWithinOneHarvester(t *testing.T) {
	machine := func(harvester, namespace string) *Machine {
		return &Machine{
			Namespace: namespace, Name: "web-1",
			where: fleet.Where{Harvester: harvester, Namespace: namespace}, static: []string{"192.0.2.5 on lab/net"},
		}
	}
	assert.NoError(t, sharedAddresses([]*Machine{machine("east", "shop"), machine("west", "shop")}))
	assert.ErrorContains(t, sharedAddresses([]*Machine{machine("east", "shop"), machine("east", "bank")}),
		"machines shop/web-1 and bank/web-1 both have 192.0.2.5 on lab/net")
}
