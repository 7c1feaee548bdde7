package ignition

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/coreos/ignition/v2/config/v3_0/types"
	"k8s.io/utils/ptr"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// networkFiles returns networkd files for Flatcar and NetworkManager files for CoreOS. Any other guest gets both, and
// reads the kind that it knows. A first NIC with nothing to set gets no file, and so uses DHCP.
func networkFiles(s *spec.Spec, links []spec.Link) (files []types.File) {
	for index, link := range links {
		if !s.ConfiguresNetwork() || (index == 0 && hasNothingToSet(link)) {
			continue
		}
		leaseMetric, order := 0, "10"
		if index > 0 && len(link.Subnets) == 0 {
			leaseMetric = spec.LaterMetric(index)
		}
		if hasNothingToSet(link) {
			order = "99" // This file only sets a route metric, so let the user's own file win.
		}
		if s.GuestOS != spec.CoreOS {
			path := "/etc/systemd/network/" + order + "-harvester-" + link.Name + ".network"
			files = append(files, file(path, 0o644, networkdFile(link, leaseMetric)))
		}
		if s.GuestOS != spec.Flatcar {
			path := "/etc/NetworkManager/system-connections/harvester-" + link.Name + ".nmconnection"
			// NetworkManager ignores a file that others can read.
			files = append(files, file(path, 0o600, networkManagerFile(link, leaseMetric)))
		}
	}
	return files
}

func hasNothingToSet(link spec.Link) bool { return len(link.Subnets) == 0 && link.MTU == 0 }

// lines builds a file of settings.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

func networkdFile(link spec.Link, leaseMetric int) string {
	var text lines
	// MACAddress would also match a VLAN or bridge that has inherited the NIC's address.
	text.add("[Match]\nPermanentMACAddress=%s", link.MAC)
	if link.MTU != 0 {
		text.add("\n[Link]\nMTUBytes=%d", link.MTU)
	}
	text.add("\n[Network]")
	if len(link.Subnets) == 0 {
		text.add("DHCP=yes")
	}
	for _, subnet := range link.Subnets {
		text.add("Address=%s", subnet.Address)
		if subnet.Gateway.IsValid() {
			text.add("Gateway=%s", subnet.Gateway)
		}
	}
	for _, server := range link.DNS {
		text.add("DNS=%s", server)
	}
	if len(link.DNSSearch) > 0 {
		text.add("Domains=%s", strings.Join(link.DNSSearch, " "))
	}
	for _, subnet := range link.Subnets {
		for _, route := range subnet.AllRoutes() {
			text.add("\n[Route]\nDestination=%s\nGateway=%s", route.To, route.Via)
			if route.Metric != nil {
				text.add("Metric=%d", *route.Metric)
			}
		}
	}
	if leaseMetric != 0 {
		// This file takes the place of Flatcar's default one, which uses the lease's MTU and domains.
		text.add("\n[DHCPv4]\nRouteMetric=%d\nUseMTU=%t\nUseDomains=true", leaseMetric, link.MTU == 0)
		text.add("\n[IPv6AcceptRA]\nRouteMetric=%d", leaseMetric)
	}
	return text.String()
}

func networkManagerFile(link spec.Link, leaseMetric int) string {
	var text lines
	text.add("[connection]\nid=harvester-%s\ntype=ethernet", link.Name)
	if hasNothingToSet(link) {
		text.add("autoconnect-priority=-1") // The user's own profile wins.
	}
	section := func(name string) {
		text.add("\n[%s]", name)
		if leaseMetric != 0 {
			text.add("route-metric=%d", leaseMetric)
		}
	}
	text.add("\n[ethernet]\nmac-address=%s", link.MAC)
	if link.MTU != 0 {
		text.add("mtu=%d", link.MTU)
	}
	withoutAddress := "disabled"
	if len(link.Subnets) == 0 {
		withoutAddress = "auto"
	}
	section("ipv4")
	addNetworkManagerFamily(&text, link, netip.Addr.Is4, withoutAddress)
	section("ipv6")
	addNetworkManagerFamily(&text, link, netip.Addr.Is6, "auto")
	return text.String()
}

func addNetworkManagerFamily(text *lines, link spec.Link, inFamily func(netip.Addr) bool, methodWithoutAddress string) {
	index := slices.IndexFunc(link.Subnets, func(subnet spec.Subnet) bool { return inFamily(subnet.Address.Addr()) })
	if index < 0 {
		text.add("method=%s", methodWithoutAddress)
		if methodWithoutAddress == "disabled" { // NetworkManager refuses DNS servers there.
			return
		}
	} else {
		addNetworkManagerSubnet(text, link.Subnets[index])
	}
	var servers []string
	for _, server := range link.DNS {
		if inFamily(server) {
			servers = append(servers, server.String())
		}
	}
	if len(servers) > 0 {
		text.add("dns=%s;", strings.Join(servers, ";"))
	}
	if index == 0 && len(link.DNSSearch) > 0 {
		text.add("dns-search=%s;", strings.Join(link.DNSSearch, ";"))
	}
}

func addNetworkManagerSubnet(text *lines, subnet spec.Subnet) {
	// Without may-fail=false, network-online.target could be reached with only the other IP family configured.
	text.add("method=manual\nmay-fail=false\naddress1=%s", subnet.Address)
	if subnet.Gateway.IsValid() {
		text.add("gateway=%s", subnet.Gateway)
	}
	for i, route := range subnet.AllRoutes() {
		metric := ""
		if route.Metric != nil {
			metric = fmt.Sprintf(",%d", *route.Metric)
		}
		text.add("route%d=%s,%s%s", i+1, route.To, route.Via, metric)
	}
}

var addressLine = regexp.MustCompile(`(?m)^(?:Address|address1)=(\S+)$`)

// StaticAddresses returns the addresses that networkFiles has put into a config.
func StaticAddresses(config []byte) (addresses []netip.Addr) {
	var parsed types.Config
	_ = json.Unmarshal(config, &parsed) // Any other user data has no such file.
	for _, f := range parsed.Storage.Files {
		if !strings.HasSuffix(f.Path, ".network") && !strings.HasSuffix(f.Path, ".nmconnection") {
			continue
		}
		content, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(ptr.Deref(f.Contents.Source, ""), dataURL))
		for _, match := range addressLine.FindAllSubmatch(content, -1) {
			if address, err := netip.ParsePrefix(string(match[1])); err == nil {
				addresses = append(addresses, address.Addr())
			}
		}
	}
	return addresses
}
