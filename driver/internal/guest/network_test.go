package guest

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/testkit/golden"
)

// The network data in these files has been through the renderers that docs/testing.md names.
func TestNetworkDataForEachRenderer(t *testing.T) {
	const (
		static = `"ipRange": "198.51.100.10/24", "gateway": "198.51.100.1", "dns": ["198.51.100.53"], "dnsSearch": ["example.com"]`
		later  = `{"networkName": "b", "ipRange": "192.0.2.10/24", "gateway": "192.0.2.1"}`
	)
	nics := func(list string) string { return `{"interfaces": [` + list + `]}` }
	for name, more := range map[string]spec.Values{
		"static":             {"network-info": nics(`{"networkName": "a", ` + static + `}`)},
		"mtu-ipv6":           {"mtu": "1400", "ip-family": "ipv6"},
		"mtu-dual":           {"mtu": "1400", "ip-family": "dual"},
		"two-gateways":       {"network-info": nics(`{"networkName": "a", ` + static + `}, ` + later)},
		"gateway-after-dhcp": {"network-info": nics(`{"networkName": "a"}, ` + later)},
	} {
		t.Run(name, func(t *testing.T) {
			s, report := check(more)
			require.NoError(t, report.Err())
			for i := range s.NICs {
				s.NICs[i].MAC = fmt.Sprintf("02:00:00:00:00:0%d", i)
			}
			data, err := SecretData(s, spec.Login{}, spec.Links(s.NICs, exampleAddresses(s), s.Address))
			require.NoError(t, err)
			text := string(data[NetworkDataKey])
			if hook := boothook.FindSubmatch(data[UserDataKey]); hook != nil {
				text += "# And at each boot:\n" + lineStart.ReplaceAllString(string(hook[1]), "# $0") + "\n"
			}
			golden.Equal(t, "testdata/network/"+name+".yaml", text)
		})
	}
}

var (
	boothook  = regexp.MustCompile(`(?s)\troute "\$@"\n}\n(.*?)\nexit 0`)
	lineStart = regexp.MustCompile(`(?m)^.`)
)
