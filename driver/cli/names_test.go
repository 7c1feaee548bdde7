package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// reports gives a machine's VMI the labels and the network of its VM, and a guest that has this name for its NIC.
func (s *site) reports(machine, cluster, nic string) {
	s.harvester.Put("virtualmachineinstances/"+machine, fmt.Sprintf(`{
		"metadata": {"labels": {"guestcluster.harvesterhci.io/name": %q,
			"harvesterhci.io/creator": "docker-machine-driver-harvester"}},
		"spec": {"networks": [{"name": "nic-0", "multus": {"networkName": "lab/vlan10"}}]},
		"status": {"phase": "Running", "interfaces": [{"name": "nic-0", "interfaceName": %q}]}}`, cluster, nic))
}

func TestANewMachinesNICsAreNamedAsItsClustersAre(t *testing.T) {
	t.Parallel()
	const cp, web = "shop-cp-bbbbb-ccccc", "shop-web-bbbbb-ddddd"
	for name, c := range map[string]struct {
		arrange func(*site)
		want    string
		isMixed bool
	}{
		"the image's name":            {func(s *site) { s.reports(cp, "shop", "enp1s0") }, "enp1s0", false},
		"an image whose name is eth0": {func(s *site) { s.reports(cp, "shop", "eth0") }, "eth0", false},
		"a machine from before Rancher 2.11, which has no cluster label": {
			func(s *site) { s.reports(cp, "", "ens3") }, "ens3", false,
		},
		"another cluster's machine":             {func(s *site) { s.reports("shop-eu-1", "shop-eu", "enp1s0") }, "eth0", true},
		"a bridge that has taken the NIC's MAC": {func(s *site) { s.reports(cp, "shop", "br0") }, "eth0", true},
		"text that is no name":                  {func(s *site) { s.reports(cp, "shop", "a; reboot") }, "eth0", true},
		"a mixed cluster, whose DHCP pool could never get eth0": {func(s *site) {
			s.reports(cp, "shop", "enp1s0")
			s.reports(web, "shop", "eth0")
			s.reports("shop-web-bbbbb-fffff", "shop", "eth0")
		}, "enp1s0", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			c.arrange(s)
			assert.Contains(t, s.run(t, 0, "render shop-web-1 --cluster shop --pool web --show-secrets"+inRancher), "name: "+c.want+"\n")
			assert.Equal(t, c.isMixed,
				strings.Contains(s.run(t, 0, "doctor --cluster shop"+inRancher), "MixedInterfaceNames"))
		})
	}
}
