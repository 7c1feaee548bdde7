package spec

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Family is the IP versions that a machine must have an address in.
type Family string

// The choices of ip-family.
const (
	IPv4 Family = "ipv4"
	IPv6 Family = "ipv6"
	Dual Family = "dual"
)

// AddressPolicy says which of a guest's addresses is the machine's.
type AddressPolicy struct {
	NIC      string         // Empty for the first NIC.
	Prefixes []netip.Prefix // When set, any interface with an address in these.
	Family   Family
	// Optional lets a machine be ready as soon as it runs, with or without an address.
	Optional bool
}

// Chosen reports whether the user said where the address comes from.
func (p AddressPolicy) Chosen() bool { return p.NIC != "" || len(p.Prefixes) > 0 }

var nicName = regexp.MustCompile(`^nic-\d+$`)

func (r *reader) addressPolicy() AddressPolicy {
	policy := AddressPolicy{Family: Family(r.choice("ip-family", string(IPv4), string(IPv6), string(Dual)))}
	policy.Optional = r.choice("wait-for", "address", "running") == "running"
	from := r.text("address-from")
	if nicName.MatchString(from) {
		policy.NIC = from
		return policy
	}
	for _, item := range atMost(r, maxEntries, "address-from", splitList(from)) {
		prefix, err := netip.ParsePrefix(item)
		if err != nil {
			r.invalid("address-from", "%q is neither a NIC such as nic-1 nor a CIDR such as 192.0.2.0/24", item)
			continue
		}
		policy.Prefixes = append(policy.Prefixes, prefix.Masked())
	}
	return policy
}

// resolveIPFamily refuses an ip-family that the machine can never have an address in.
// If ip-family is not set and only IPv6 is possible, it sets it to ipv6.
func (r *reader) resolveIPFamily(s *Spec) {
	subnets := r.possibleSubnets(s)
	if len(subnets) == 0 { // DHCP may give either family.
		return
	}
	hasIPv4 := slices.ContainsFunc(subnets, func(p netip.Prefix) bool { return p.Addr().Is4() })
	hasIPv6 := slices.ContainsFunc(subnets, func(p netip.Prefix) bool { return p.Addr().Is6() })
	if r.text("ip-family") == "" && !hasIPv4 {
		s.Address.Family = IPv6
		r.values["ip-family"] = string(IPv6)
	}

	needsIPv4 := s.Address.Family != IPv6
	// On a NIC with only an IPv4 range, IPv6 may still come from router advertisements. CIDRs rule that out.
	needsIPv6 := s.Address.Family != IPv4 && len(s.Address.Prefixes) > 0
	lacksIPv4 := needsIPv4 && !hasIPv4
	lacksIPv6 := needsIPv6 && !hasIPv6
	if lacksIPv4 || lacksIPv6 {
		r.invalid("ip-family", "%s is not possible with only the subnets %v", s.Address.Family, subnets)
	}
}

// possibleSubnets returns the subnets that the machine's address can be in: the CIDRs of address-from, or else the
// subnets of the chosen NIC's ranges.
func (r *reader) possibleSubnets(s *Spec) (subnets []netip.Prefix) {
	if len(s.Address.Prefixes) > 0 || len(s.NICs) == 0 {
		return s.Address.Prefixes
	}
	name := cmp.Or(s.Address.NIC, s.NICs[0].Name)
	index := slices.IndexFunc(s.NICs, func(nic NIC) bool { return nic.Name == name })
	if index < 0 {
		r.invalid("address-from", "there is no %s: the last NIC is %s", name, s.NICs[len(s.NICs)-1].Name)
		return nil
	}
	for _, addresses := range s.NICs[index].Ranges {
		subnets = append(subnets, addresses.Subnet)
	}
	return subnets
}

// AddressNetwork returns the network that the machine's address is on. It returns an empty Ref if that depends on DHCP.
func (s *Spec) AddressNetwork() Ref {
	givesAddress := func(nic NIC) bool {
		overlaps := func(addresses Range) bool {
			return slices.ContainsFunc(s.Address.Prefixes, addresses.Subnet.Overlaps)
		}
		usesFirstNIC := len(s.NICs) == 1 || !s.Address.Chosen()
		return usesFirstNIC || nic.Name == s.Address.NIC || slices.ContainsFunc(nic.Ranges, overlaps)
	}
	if index := slices.IndexFunc(s.NICs, givesAddress); index >= 0 {
		return s.NICs[index].Network
	}
	return Ref{}
}

// warnOfManagementNetwork warns if the node's address may not be on its first NIC. By default, the cloud provider
// reports only the addresses of that NIC.
func (r *reader) warnOfManagementNetwork(s *Spec) {
	network := s.AddressNetwork()
	if len(s.NICs) < 2 || network == s.NICs[0].Network {
		return
	}
	network = cmp.Or(network, Ref{"NAMESPACE", "NETWORK"})
	r.report.Warn(problem.ManagementNetwork, "--harvester-address-from: Harvester's cloud provider reports only the first network, and a node with another address is never initialized").
		Advise("Add --management-network=%s to extraArgs in the values of the harvester-cloud-provider chart.", network)
}
