package cloudinit

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/platform/decode"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// YAML 1.1 reads a MAC address of small decimal numbers as one number in base 60.
var sexagesimal = regexp.MustCompile(`^[1-9]\d*(:[0-5]?\d){5}$`)

// CheckNetworkData refuses only what cloud-init cannot read, and warns of likely mistakes.
func CheckNetworkData(data []byte) problem.Report {
	var report problem.Report
	config, err := parseNetworkData(data)
	if err != nil {
		report.Fail(problem.InvalidNetworkData, "--harvester-network-data: %v", err)
	}
	if config == nil {
		return report
	}
	if hasStrayTab(string(data), config) {
		report.Warn(problem.InvalidNetworkData, "--harvester-network-data holds a tab, which cloud-init may refuse").
			Advise("Use spaces.")
	}
	routed := false
	for node := range descendants(config) {
		routed = routed || givesDefaultRoute(node)
		if node.Kind == yaml.ScalarNode && node.Style == 0 && sexagesimal.MatchString(node.Value) {
			report.Warn(problem.InvalidNetworkData,
				"--harvester-network-data: line %d: cloud-init may read %s as a number", node.Line, node.Value).
				Advise("Put the MAC address in quotes.")
		}
	}
	if !routed && len(addressesIn(config)) > 0 {
		report.Warn(problem.NoDefaultRoute, "--harvester-network-data has static addresses and no default route")
	}
	return report
}

func parseNetworkData(data []byte) (*yaml.Node, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("cloud-init reads only UTF-8 text, so save it as UTF-8")
	}
	if _, err := decode.Text(data); err != nil {
		return nil, err
	}
	root, err := checkYAML(strings.TrimPrefix(string(data), "\ufeff"), 0)
	if root == nil {
		return nil, err
	}
	config := cmp.Or(child(root, "network"), root)
	version := child(config, "version")
	switch {
	case scalar(config, "config") == "disabled":
		return nil, nil
	case version == nil:
		return nil, fmt.Errorf(`line %d: cloud-init needs a YAML mapping with "version: 1" or "version: 2"`, config.Line)
	case version.Tag != "!!int" || !slices.Contains([]string{"1", "2"}, version.Value):
		return nil, fmt.Errorf("line %d: the version must be 1 or 2, with no quotes", version.Line)
	case version.Value == "1" && (child(config, "config") == nil || child(config, "config").Kind != yaml.SequenceNode):
		return nil, fmt.Errorf(`line %d: version 1 needs a list under "config"`, version.Line)
	}
	return config, nil
}

func givesDefaultRoute(node *yaml.Node) bool {
	isTrue := func(key string) bool {
		return slices.Contains([]string{"true", "yes", "on"}, strings.ToLower(scalar(node, key)))
	}
	destination := scalar(node, "to") + scalar(node, "destination") + scalar(node, "network")
	if destination != "" {
		return slices.Contains([]string{"default", "0.0.0.0/0", "0.0.0.0", "::/0", "::"}, destination)
	}
	subnet := scalar(node, "type")
	hasGateway := scalar(node, "gateway")+scalar(node, "gateway4")+scalar(node, "gateway6") != ""
	isDynamicV1 := strings.Contains(subnet, "dhcp") || strings.Contains(subnet, "slaac")
	isDynamicV2 := isTrue("dhcp4") || isTrue("dhcp6") || isTrue("accept-ra")
	return hasGateway || isDynamicV1 || isDynamicV2
}

// StaticAddresses returns the static addresses in network data of version 1 or 2.
func StaticAddresses(data []byte) []netip.Addr {
	config, _ := parseNetworkData(data) // A guest gets no address from data that it cannot read.
	if config == nil {
		return nil
	}
	return addressesIn(config)
}

func addressesIn(config *yaml.Node) (addresses []netip.Addr) {
	for node := range descendants(config) {
		if strings.HasPrefix(scalar(node, "type"), "static") {
			text, _, _ := strings.Cut(scalar(node, "address"), "/")
			if address, err := netip.ParseAddr(text); err == nil {
				addresses = append(addresses, address)
			}
		}
		// Name servers are under "addresses" too, but have no prefix.
		if list := child(node, "addresses"); list != nil {
			for entry := range descendants(list) {
				if address, err := netip.ParsePrefix(entry.Value); err == nil {
					addresses = append(addresses, address.Addr())
				}
			}
		}
	}
	return addresses
}
