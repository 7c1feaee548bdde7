package cloudinit

import (
	"fmt"
	"net/netip"

	"gopkg.in/yaml.v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Version 1 is the one whose gateway every renderer applies. Version 2's gateway4 is
// deprecated, and with ifupdown its routes need a "route" command that images lack.
type (
	networkV1 struct {
		Version int        `yaml:"version"`
		Config  []physical `yaml:"config"`
	}
	physical struct {
		Type    string   `yaml:"type"`
		Name    string   `yaml:"name"`
		MAC     quoted   `yaml:"mac_address"`
		Subnets []subnet `yaml:"subnets"`
	}
	subnet struct {
		Type    string   `yaml:"type"`
		Address quoted   `yaml:"address,omitempty"`
		Gateway quoted   `yaml:"gateway,omitempty"`
		DNS     []quoted `yaml:"dns_nameservers,omitempty"`
	}
	// quoted stays text in YAML 1.1, where digits between colons are a number.
	quoted string
)

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

// StaticNetworkData gives each NIC its allocated addresses, or else DHCP. Every NIC must have a MAC.
func StaticNetworkData(nics []spec.NIC, allocated spec.Allocation) ([]byte, error) {
	network := networkV1{Version: 1}
	for i, nic := range nics {
		network.Config = append(network.Config, physical{"physical", fmt.Sprintf("eth%d", i), quoted(nic.MAC), subnets(nic, allocated[nic.Name])})
	}
	return yaml.Marshal(network)
}

func subnets(nic spec.NIC, addresses []netip.Prefix) []subnet {
	if len(addresses) == 0 {
		return []subnet{{Type: "dhcp4"}}
	}
	all := make([]subnet, len(addresses))
	for i, address := range addresses {
		all[i] = subnet{Type: "static", Address: quoted(address.String())}
		if address.Addr().Is6() {
			all[i].Type = "static6"
		}
		if gateway := nic.Ranges[i].Gateway; gateway.IsValid() {
			all[i].Gateway = quoted(gateway.String())
		}
	}
	for _, server := range nic.DNS {
		all[0].DNS = append(all[0].DNS, quoted(server.String()))
	}
	return all
}
