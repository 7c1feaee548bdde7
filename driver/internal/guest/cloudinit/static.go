package cloudinit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// The driver writes version 1 of the network data, because every renderer applies its gateway. In version 2, gateway4
// is deprecated, and with ifupdown a default route needs a "route" command that images lack.
type (
	networkV1 struct {
		Version int `yaml:"version"`
		// Config holds a physical for each NIC, optionally followed by nameservers.
		Config []any `yaml:"config"`
	}
	nameservers struct {
		Type    string   `yaml:"type"`
		Address []quoted `yaml:"address"`
		Search  []quoted `yaml:"search,omitempty"`
	}
	physical struct {
		Type    string   `yaml:"type"`
		Name    string   `yaml:"name"`
		MAC     quoted   `yaml:"mac_address"`
		MTU     int      `yaml:"mtu,omitempty"`
		Subnets []subnet `yaml:"subnets"`
	}
	subnet struct {
		Type      string   `yaml:"type"`
		Address   quoted   `yaml:"address,omitempty"`
		Gateway   quoted   `yaml:"gateway,omitempty"`
		DNS       []quoted `yaml:"dns_nameservers,omitempty"`
		DNSSearch []quoted `yaml:"dns_search,omitempty"`
		Routes    []route  `yaml:"routes,omitempty"`
	}
	route struct {
		// Network is a CIDR, because cloud-init takes a separate prefix of 0 for 24.
		Network quoted `yaml:"network"`
		Gateway quoted `yaml:"gateway"`
		Metric  *int   `yaml:"metric,omitempty"`
	}
	// quoted stays text in YAML 1.1, where digits between colons are a number.
	quoted string
)

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

// StaticNetworkData gives each NIC its allocated addresses, or else DHCP. Every NIC must have a MAC.
func StaticNetworkData(links []spec.Link) ([]byte, error) {
	network, all := networkV1{Version: 1}, nameservers{Type: "nameserver"}
	for _, link := range links {
		nic := physical{
			Type:    "physical",
			Name:    link.Interface,
			MAC:     quoted(link.MAC),
			MTU:     link.MTU,
			Subnets: subnets(link),
		}
		network.Config = append(network.Config, nic)
		all.Address, all.Search = union(all.Address, nic.Subnets[0].DNS), union(all.Search, nic.Subnets[0].DNSSearch)
	}
	// DNS is set both globally and in the subnet: SUSE's sysconfig reads only the global entry, and older
	// NetworkManager renderers only the subnet. With sysconfig the global entry replaces the DNS servers from DHCP, so
	// it is left out if the first NIC uses DHCP.
	if len(all.Address) > 0 && len(links[0].Subnets) > 0 {
		network.Config = append(network.Config, all)
	}
	return yaml.Marshal(network)
}

func union(first, more []quoted) []quoted {
	for _, each := range more {
		if !slices.Contains(first, each) {
			first = append(first, each)
		}
	}
	return first
}

func subnets(link spec.Link) []subnet {
	if len(link.Subnets) == 0 {
		var asked []subnet
		if link.WantsIPv4 {
			asked = append(asked, subnet{Type: "dhcp4"})
		}
		if link.WantsIPv6 { // Router advertisements count too.
			asked = append(asked, subnet{Type: "dhcp6"})
		}
		return asked
	}
	all := make([]subnet, len(link.Subnets))
	for i, static := range link.Subnets {
		all[i] = subnet{Type: "static", Address: quoted(static.Address.String())}
		if static.Address.Addr().Is6() {
			all[i].Type = "static6"
		}
		if static.Gateway.IsValid() {
			all[i].Gateway = quoted(static.Gateway.String())
		}
		for _, r := range static.Routes {
			all[i].Routes = append(all[i].Routes, route{
				Network: quoted(r.To.String()),
				Gateway: quoted(r.Via.String()),
				Metric:  r.Metric,
			})
		}
	}
	for _, server := range link.DNS {
		all[0].DNS = append(all[0].DNS, quoted(server.String()))
	}
	for _, domain := range link.DNSSearch {
		all[0].DNSSearch = append(all[0].DNSSearch, quoted(domain))
	}
	return all
}
