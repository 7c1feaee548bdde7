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
		_, err := ChangeSiteDefaults("", map[string]string{name: "true"})
		assert.ErrorContains(t, err, "not an option that can have a default", name)
	}
}
