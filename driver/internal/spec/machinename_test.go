package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestThePartsOfAMachinesName(t *testing.T) {
	for name, c := range map[string]struct {
		pool                 string
		hasForm, looksRandom bool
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
			pool, looksRandom := RanchersPool(name)
			assert.Equal(t, c.hasForm, pool == c.pool)
			assert.Equal(t, c.looksRandom, looksRandom)
		})
	}
}

func TestThePoolOfANameThatClusterAPIHasCut(t *testing.T) {
	drawn := func(base, random string) string { return (base + "-")[:min(len(base)+1, 58)] + random }
	for _, pool := range []string{"cp", "db", "web", "worker", "gpu-nodes"} {
		for length := 40; length <= 58; length++ {
			cluster := strings.Repeat("a", length-len(pool)-1)
			whole := cluster + "-" + pool
			for _, set := range []string{"x7k2p", "bbbbb"} {
				name := drawn(drawn(whole, set), "q9z4m")
				assert.Equal(t, whole, PoolOf(name, cluster), name)
			}
		}
	}
}
