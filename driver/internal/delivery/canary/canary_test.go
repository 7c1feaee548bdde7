package canary

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheNamedClustersAreServed(t *testing.T) {
	set := Read(func(name string) string {
		return map[string]string{
			ClustersVariable: "fleet-default/shop, other/lab", PoolsVariable: "fleet-default/shop-old",
		}[name]
	})
	for line, served := range map[string]bool{
		"fleet-default create --harvester-cluster-name=shop shop-eu-aaaaa-bbbbb":        true, // Its pool is called eu.
		"fleet-default create --harvester-cluster-name=shop-eu shop-eu-web-aaaaa-bbbbb": false,
		"fleet-default create --harvester-cluster-name=sho sho-web-aaaaa-bbbbb":         false,
		"fleet-default create --harvester-cluster-name=lab lab-web-aaaaa-bbbbb":         false,
		"other create --harvester-cluster-name=lab lab-web-aaaaa-bbbbb":                 true,
		"fleet-default rm -y shop-old-aaaaa-bbbbb":                                      true,
		"fleet-default rm -y shop-old-web-aaaaa-bbbbb":                                  false,
		"other rm -y shop-old-aaaaa-bbbbb":                                              false,
	} {
		assert.Equal(t, served, set.Serves(ParseJob(strings.Fields("entrypoint.sh --secret-namespace="+line))), line)
	}
}
