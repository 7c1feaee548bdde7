package spec

import (
	"net/netip"
	"slices"
)

// Link is what one machine's guest is to set on a NIC, whatever form its OS reads.
type Link struct {
	NIC
	// Subnets has one entry for each IP family. None means DHCP.
	Subnets []Subnet
}

// Subnet is one of a machine's static addresses, with the routes that it can use.
type Subnet struct {
	Address netip.Prefix
	// Gateway is set on the first NIC that has one in this IP family. Those of later NICs are among their Routes.
	Gateway netip.Addr
	Routes  []Route
}

// laterGatewayMetric, plus the NIC's index, ranks a gateway after the first. Guests give that one 0, 100 or 1024.
const laterGatewayMetric = 2000

// Links combines the NICs with the addresses that a machine got.
func Links(nics []NIC, allocated Allocation) []Link {
	links := make([]Link, len(nics))
	hasDefault := map[netip.Prefix]bool{}
	for index, nic := range nics {
		links[index].NIC = nic
		for _, address := range allocated[nic.Name] {
			from := nic.Ranges[slices.IndexFunc(nic.Ranges, func(r Range) bool { return r.Contains(address.Addr()) })]
			subnet := Subnet{Address: address}
			switch everywhere := defaultRoute(address.Addr()); {
			case !from.hasGateway():
			case hasDefault[everywhere]:
				metric := laterGatewayMetric + index
				subnet.Routes = []Route{{To: everywhere, Via: from.Gateway, Metric: &metric}}
			default:
				subnet.Gateway = from.Gateway
				hasDefault[everywhere] = true
			}
			for _, route := range nic.Routes {
				if from.reaches(route.Via) {
					subnet.Routes = append(subnet.Routes, route)
				}
			}
			links[index].Subnets = append(links[index].Subnets, subnet)
		}
	}
	return links
}
