package spec

import (
	"cmp"
	"net/netip"
	"slices"

	"k8s.io/utils/ptr"
)

// Link is what one machine's guest is to set on a NIC, whatever form its OS reads.
type Link struct {
	NIC
	// Subnets has one entry for each IP family. None means DHCP.
	Subnets []Subnet
	// WantsIPv4 and WantsIPv6 say what a NIC without subnets asks DHCP for.
	WantsIPv4, WantsIPv6 bool
}

// Subnet is one of a machine's static addresses, with the routes that it can use.
type Subnet struct {
	Address netip.Prefix
	// Gateway is set unless an earlier NIC has one in this IP family, or may get one by DHCP.
	Gateway netip.Addr
	// Spare is the gateway otherwise, as a route that ranks after the earlier NIC's.
	Spare  *Route
	Routes []Route
}

// LaterMetric ranks a NIC's gateway after that of the first NIC, which guests give 0, 100 or about 1000.
func LaterMetric(index int) int { return 2000 + index }

// AllRoutes has the spare gateway too.
func (s Subnet) AllRoutes() []Route {
	if s.Spare == nil {
		return s.Routes
	}
	return append([]Route{*s.Spare}, s.Routes...)
}

// Links combines the NICs with the addresses that a machine got.
func Links(nics []NIC, allocated Allocation, policy AddressPolicy) []Link {
	links := make([]Link, len(nics))
	hasDefault, isAfterDHCP := map[netip.Prefix]bool{}, false
	for index, nic := range nics {
		links[index] = Link{NIC: nic, WantsIPv4: true}
		if givesAddress := len(policy.Prefixes) > 0 || nic.Name == cmp.Or(policy.NIC, nics[0].Name); givesAddress {
			links[index].WantsIPv4 = policy.Family != IPv6 || len(policy.Prefixes) > 0 && len(nics) > 1
			links[index].WantsIPv6 = policy.Family == IPv6 || policy.Family == Dual
		}
		for _, address := range allocated[nic.Name] {
			from := nic.Ranges[slices.IndexFunc(nic.Ranges, func(r Range) bool { return r.Contains(address.Addr()) })]
			subnet, everywhere := Subnet{Address: address}, defaultRoute(address.Addr())
			switch {
			case !from.hasGateway():
			case hasDefault[everywhere] || isAfterDHCP:
				subnet.Spare = &Route{To: everywhere, Via: from.Gateway, Metric: ptr.To(LaterMetric(index))}
			default:
				subnet.Gateway, hasDefault[everywhere] = from.Gateway, true
			}
			for _, route := range nic.Routes {
				if from.reaches(route.Via) {
					subnet.Routes = append(subnet.Routes, route)
				}
			}
			links[index].Subnets = append(links[index].Subnets, subnet)
		}
		isAfterDHCP = isAfterDHCP || len(nic.Ranges) == 0
	}
	return links
}
