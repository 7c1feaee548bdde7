package spec

import (
	"cmp"
	"net/netip"
	"slices"

	"k8s.io/utils/ptr"
)

// Link holds the settings that a guest applies to one NIC, independent of the format that its OS reads.
type Link struct {
	NIC
	// Subnets has one entry for each IP family. It is empty for a NIC that uses DHCP.
	Subnets []Subnet
	// WantsIPv4 and WantsIPv6 say what a NIC without subnets asks DHCP for.
	WantsIPv4, WantsIPv6 bool
}

// Subnet is one of a machine's static addresses, with the routes that it can use.
type Subnet struct {
	Address netip.Prefix
	// Gateway is set unless an earlier NIC has a gateway in this IP family, or may get one by DHCP.
	Gateway netip.Addr
	// Spare replaces Gateway in that case. It is a default route with a higher metric than the earlier NIC's.
	Spare  *Route
	Routes []Route
}

// LaterMetric returns the route metric for a NIC after the first. Guests give the first NIC 0, 100 or about 1000.
func LaterMetric(index int) int { return 2000 + index }

// AllRoutes returns the subnet's routes, including Spare.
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
			mayBeAnotherNIC := len(policy.Prefixes) > 0 && len(nics) > 1
			links[index].WantsIPv4 = policy.Family != IPv6 || mayBeAnotherNIC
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
