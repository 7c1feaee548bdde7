package cloudinit

import (
	"fmt"
	"net/netip"

	"gopkg.in/yaml.v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

type (
	networkV2 struct {
		Version   int                 `yaml:"version"`
		Ethernets map[string]ethernet `yaml:"ethernets"`
	}
	ethernet struct {
		Match       map[string]quoted `yaml:"match"`
		SetName     string            `yaml:"set-name"`
		DHCP4       bool              `yaml:"dhcp4"`
		Addresses   []quoted          `yaml:"addresses,omitempty"`
		Routes      []route           `yaml:"routes,omitempty"`
		Nameservers struct {
			Addresses []quoted `yaml:"addresses"`
		} `yaml:"nameservers,omitempty"`
	}
	route struct {
		To  quoted `yaml:"to"`
		Via quoted `yaml:"via"`
	}
	// quoted stays text in YAML 1.1, where digits between colons are a number.
	quoted string
)

func (q quoted) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(q)}, nil
}

// StaticNetworkData gives each NIC its allocated addresses, or else DHCP. Every NIC must have a MAC.
func StaticNetworkData(nics []spec.NIC, allocated spec.Allocation) ([]byte, error) {
	config := networkV2{Version: 2, Ethernets: map[string]ethernet{}}
	for i, nic := range nics {
		// Without netplan, older cloud-init configures an interface by name, so the name is set too.
		name := fmt.Sprintf("eth%d", i)
		device := ethernet{Match: map[string]quoted{"macaddress": quoted(nic.MAC)}, SetName: name, DHCP4: len(nic.Ranges) == 0}
		for _, address := range allocated[nic.Name] {
			device.Addresses = append(device.Addresses, quoted(address.String()))
		}
		for _, addresses := range nic.Ranges {
			if addresses.Gateway.IsValid() {
				everywhere := netip.PrefixFrom(addresses.Gateway, 0).Masked()
				device.Routes = append(device.Routes, route{quoted(everywhere.String()), quoted(addresses.Gateway.String())})
			}
		}
		for _, server := range nic.DNS {
			device.Nameservers.Addresses = append(device.Nameservers.Addresses, quoted(server.String()))
		}
		config.Ethernets[name] = device
	}
	return yaml.Marshal(config)
}
