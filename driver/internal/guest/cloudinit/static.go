package cloudinit

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Version 1 is the one whose gateway every renderer applies. Version 2's gateway4 is
// deprecated, and with ifupdown its default route needs a "route" command that images lack.
type (
	networkV1 struct {
		Version int        `yaml:"version"`
		Config  []physical `yaml:"config"`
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
	network := networkV1{Version: 1}
	for i, link := range links {
		network.Config = append(network.Config, physical{
			Type:    "physical",
			Name:    interfaceName(i),
			MAC:     quoted(link.MAC),
			MTU:     link.MTU,
			Subnets: subnets(link),
		})
	}
	return yaml.Marshal(network)
}

func interfaceName(index int) string { return fmt.Sprintf("eth%d", index) }

func subnets(link spec.Link) []subnet {
	if len(link.Subnets) == 0 {
		return []subnet{{Type: "dhcp4"}}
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

// routeParts make up for a silent failure: under ifupdown, cloud-init adds routes with a "route"
// command that images may lack.
// A boothook runs at every boot, before the user's packages and commands.
func routeParts(links []spec.Link) []part {
	var commands strings.Builder
	for i, link := range links {
		for _, static := range link.Subnets {
			for _, r := range static.Routes {
				fmt.Fprintf(&commands, "ip route append %s via %s dev %s", r.To, r.Via, interfaceName(i))
				if r.Metric != nil {
					fmt.Fprintf(&commands, " metric %d", *r.Metric)
				}
				commands.WriteString("\n")
			}
		}
	}
	if commands.Len() == 0 {
		return nil
	}
	const onlyIfNeeded = "#!/bin/sh\n! command -v route >/dev/null && grep -qs ' route add ' " +
		"/etc/network/interfaces.d/50-cloud-init* || exit 0\n"
	return []part{newPart(spec.BoothookForm, "harvester-routes", onlyIfNeeded+commands.String())}
}
