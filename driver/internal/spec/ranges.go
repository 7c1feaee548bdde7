package spec

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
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

// Overlaps reports whether the two ranges have an address in common.
func (r Range) Overlaps(other Range) bool { return Span{r.First, r.Last}.Overlaps(other) }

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

// Span is the addresses from first to last.
type Span struct{ First, Last netip.Addr }

var spacedHyphen = regexp.MustCompile(`\s*-\s*`)

// ParseSpan reads an address, "FIRST-LAST" or a CIDR. After FIRST-LAST, a prefix is allowed as in a range.
func ParseSpan(value string) (Span, error) {
	first, last, hasEnds := strings.Cut(spacedHyphen.ReplaceAllString(strings.TrimSpace(value), "-"), "-")
	if block, err := netip.ParsePrefix(first); err == nil && !hasEnds {
		if block != block.Masked() {
			return Span{}, ambiguousCIDR(value, block)
		}
		return Span{block.Addr(), lastAddress(block)}, nil
	}
	last, _, _ = strings.Cut(last, "/")
	start, startErr := netip.ParseAddr(first)
	end, endErr := netip.ParseAddr(cmp.Or(last, first))
	switch {
	case startErr != nil || endErr != nil || start.BitLen() != end.BitLen() || start.Zone()+end.Zone() != "":
		return Span{}, fmt.Errorf("%q is not an address, FIRST-LAST or a CIDR", value)
	case end.Less(start):
		return Span{}, fmt.Errorf("%q ends before it starts", value)
	}
	return Span{start, end}, nil
}

// ambiguousCIDR returns the error for a CIDR with host bits, such as 192.0.2.7/24.
func ambiguousCIDR(value string, block netip.Prefix) error {
	return fmt.Errorf("%q could be one address or its whole subnet: write %s or %s", value, block.Addr(), block.Masked())
}

func lastAddress(block netip.Prefix) netip.Addr {
	octets := block.Addr().AsSlice()
	for bit := block.Bits(); bit < len(octets)*8; bit++ {
		octets[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(octets)
	return last
}

// Overlaps reports whether the span and the range have an address in common. It need not compare IP families, since
// every IPv4 address sorts before IPv6.
func (s Span) Overlaps(r Range) bool {
	return !s.Last.Less(r.First) && !r.Last.Less(s.First)
}

// CutFrom returns what is left of the ranges without the span.
func (s Span) CutFrom(ranges []Range) (left []Range) {
	for _, r := range ranges {
		if !s.Overlaps(r) {
			left = append(left, r)
			continue
		}
		if r.First.Less(s.First) {
			before := r
			before.Last = s.First.Prev()
			left = append(left, before)
		}
		if s.Last.Less(r.Last) {
			after := r
			after.First = s.Last.Next()
			left = append(left, after)
		}
	}
	return left
}

// reaches reports whether a machine in the range can send straight to a router.
func (r Range) reaches(router netip.Addr) bool {
	isLinkLocal := router.Is6() && router.IsLinkLocalUnicast() && r.First.Is6()
	return isLinkLocal || r.Subnet.Contains(router)
}

// Ranges are the ranges of one NIC and IP family. A machine takes one address, from the first range that is not full.
type Ranges []Range

func (all Ranges) String() string {
	texts := make([]string, len(all))
	for i, r := range all {
		texts[i] = r.String()
	}
	return strings.Join(texts, ", ")
}

// RangesByFamily groups the NIC's ranges, in the order in which the user first named each family.
func (n NIC) RangesByFamily() (families []Ranges) {
	for _, r := range n.Ranges {
		i := slices.IndexFunc(families, func(family Ranges) bool { return family[0].First.Is4() == r.First.Is4() })
		if i < 0 {
			families = append(families, Ranges{r})
		} else {
			families[i] = append(families[i], r)
		}
	}
	return families
}

// Servers returns the NIC's DNS servers and the routers of its routes. No machine may take their addresses.
func (n NIC) Servers() []netip.Addr {
	servers := slices.Clone(n.DNS)
	for _, route := range n.Routes {
		servers = append(servers, route.Via)
	}
	return servers
}

// Allocation is the addresses that a machine got from its ranges, by NIC name.
type Allocation map[string][]netip.Prefix
