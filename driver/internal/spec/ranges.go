package spec

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// Range is the static addresses that a pool's machines may take on one NIC.
type Range struct {
	First, Last netip.Addr
	Subnet      netip.Prefix
	Gateway     netip.Addr // Optional.
}

func (r Range) String() string { return fmt.Sprintf("%s-%s/%d", r.First, r.Last, r.Subnet.Bits()) }

// Contains reports whether addr lies between the range's ends.
func (r Range) Contains(addr netip.Addr) bool {
	return r.Subnet.Contains(addr) && r.First.Compare(addr) <= 0 && addr.Compare(r.Last) <= 0
}

// ParseRange reads "FIRST-LAST/PREFIX", or "ADDRESS/PREFIX" for a single address.
func ParseRange(value string) (Range, error) {
	first, last, isSpan := strings.Cut(value, "-")
	end, err := netip.ParsePrefix(strings.TrimSpace(cmp.Or(last, first)))
	start := end.Addr()
	if err == nil && isSpan {
		start, err = netip.ParseAddr(strings.TrimSpace(first))
	}
	r := Range{First: start, Last: end.Addr(), Subnet: end.Masked()}
	switch {
	case err != nil || r.Last.Is4In6():
		return Range{}, fmt.Errorf("%q is not a range such as 198.51.100.10-198.51.100.40/24", value)
	case !isSpan && r.First == r.Subnet.Addr() && !r.Subnet.IsSingleIP():
		return Range{}, fmt.Errorf("%q is a whole subnet: give the first and last address that machines may take, as FIRST-LAST/%d", value, end.Bits())
	case !r.Subnet.Contains(r.First):
		return Range{}, fmt.Errorf("%s is outside the subnet %s", r.First, r.Subnet)
	case r.Last.Less(r.First):
		return Range{}, fmt.Errorf("%q ends before it starts", value)
	case !r.First.IsGlobalUnicast() && !r.First.IsLoopback():
		return Range{}, fmt.Errorf("%s cannot be a machine's address", r.First)
	}
	return r, nil
}

// addressingPlaces is where the user wrote a NIC's range, gateway and DNS servers.
type addressingPlaces struct{ ranges, gateway, dns string }

func (r *reader) addressing(nic *NIC, where addressingPlaces, entry NICEntry) {
	if strings.TrimSpace(entry.IPRange) == "" {
		if entry.Gateway != "" || len(entry.DNS) > 0 {
			r.invalid(where.ranges, "is needed with a gateway or DNS servers")
		}
		return
	}
	for item := range strings.SplitSeq(entry.IPRange, ",") {
		parsed, err := ParseRange(strings.TrimSpace(item))
		if err != nil {
			r.invalid(where.ranges, "%v", err)
			return
		}
		if nic.rangeFor(parsed.First) != nil {
			r.invalid(where.ranges, "has two ranges of one IP family")
			return
		}
		nic.Ranges = append(nic.Ranges, parsed)
	}
	for _, gateway := range r.addresses(where.gateway, splitList(entry.Gateway)) {
		switch served := nic.rangeFor(gateway); {
		case served == nil || !served.Subnet.Contains(gateway) && (gateway.Is4() || !gateway.IsLinkLocalUnicast()):
			r.invalid(where.gateway, "%s is outside the subnet of the range", gateway)
		case served.Gateway.IsValid():
			r.invalid(where.gateway, "has two gateways of one IP family")
		default:
			served.Gateway = gateway
		}
	}
	nic.DNS = r.addresses(where.dns, entry.DNS)
}

func (n *NIC) rangeFor(addr netip.Addr) *Range {
	for i := range n.Ranges {
		if n.Ranges[i].First.Is4() == addr.Is4() {
			return &n.Ranges[i]
		}
	}
	return nil
}

func (r *reader) addresses(where string, values []string) []netip.Addr {
	var addrs []netip.Addr
	for _, value := range values {
		addr, err := netip.ParseAddr(strings.TrimSpace(value))
		if err != nil || addr.Zone() != "" {
			r.invalid(where, "%q is not an IP address", value)
			continue
		}
		addrs = append(addrs, addr)
	}
	return addrs
}

func (r *reader) checkGateways(nics []NIC) {
	mayHaveRoute := func(nic NIC) bool {
		return len(nic.Ranges) == 0 || slices.ContainsFunc(nic.Ranges, func(r Range) bool { return r.Gateway.IsValid() })
	}
	if len(nics) > 0 && !slices.ContainsFunc(nics, mayHaveRoute) {
		r.report.Warn(problem.NoDefaultRoute, "every NIC has an address range, and none has a gateway")
	}
}

// Allocation is the addresses that a machine got from its ranges, by NIC name.
type Allocation map[string][]netip.Prefix
