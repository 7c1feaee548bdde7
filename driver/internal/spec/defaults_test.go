package spec

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASiteDefaultLosesToAllThatAPoolSays(t *testing.T) {
	settings, report := ParseSettings(Values{
		"site-defaults":  "create-timeout=1h,remove-timeout=2h,ip-family=dual",
		"create-timeout": "3m",
		"user-data":      "#cloud-config\n#harvester remove-timeout: 4m\n",
	})
	require.NoError(t, report.Err())
	assert.Equal(t, 3*time.Minute, settings.CreateTimeout)
	assert.Equal(t, 4*time.Minute, settings.RemoveTimeout)
	assert.Equal(t, Dual, settings.Address.Family)
}

func TestASiteDefaultCannotReachTLSOrAStockOption(t *testing.T) {
	for _, name := range []string{"insecure-skip-tls-verify", "vm-namespace", "site-defaults"} {
		assert.ErrorContains(t, siteDefaultsFault(name+"=true"), "not an option that can have a default", name)
	}
}

func TestAClustersDefaultsLieBetweenThePoolAndTheSite(t *testing.T) {
	s := ParseLeniently(Values{
		"site-defaults":    "spread=off,guest-packages=off",
		"cluster-defaults": "spread=hard,mtu=9000,ip-range=192.0.2.10-192.0.2.19/24",
		"user-data":        "#cloud-config\n#harvester mtu: 1400\n",
	})
	assert.Subset(t, s.Given, Values{
		"guest-packages": "off", "spread": "hard", "ip-range": "192.0.2.10-192.0.2.19/24", "mtu": "1400",
	})
	assert.ErrorContains(t, siteDefaultsFault("ip-range=192.0.2.10/24"), "cannot be a default for the whole site")
}

func siteDefaultsFault(text string) error {
	_, report := parse(Values{OptSiteDefaults: text})
	return report.Err()
}
