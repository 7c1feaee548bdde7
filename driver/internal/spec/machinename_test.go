package spec

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThePartsOfAMachinesName(t *testing.T) {
	for name, c := range map[string]struct {
		pool                string
		hasForm, looksDrawn bool
	}{
		"shop-web-x7k2p-q9z4m":       {"shop-web", true, true},
		"my-shop-web-1f3a9e0c-q9z4m": {"my-shop-web", true, true},
		"shop-web-24567-89245":       {"shop-web", true, false},
		"db-prod-mysql-node1":        {"db-prod", true, false},
		"web-x7k2p-q9z4m":            {"web", false, false},
		"shop-web-x7k2p-q9z4m-copy":  {"shop-web-x7k2p", false, false},
		"web-1":                      {"web-1", false, false},
	} {
		t.Run(name, func(t *testing.T) {
			parts := SplitMachineName(name)
			assert.Equal(t, c.pool, parts.Pool)
			assert.Equal(t, c.hasForm, parts.HasRanchersForm())
			assert.Equal(t, c.looksDrawn, parts.LooksDrawn())
		})
	}
}
