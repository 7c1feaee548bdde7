package spec

import (
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
)

// RouteEntry is a route as network-info and the saved state spell it.
type RouteEntry struct {
	To     string `json:"to"`
	Via    string `json:"via"`
	Metric *int   `json:"metric,omitempty"`
}

// Route is a validated route.
type Route struct {
	To     netip.Prefix
	Via    netip.Addr
	Metric *int // Nil leaves it to the guest.
}

func (e NICEntry) needsRange() bool {
	return e.Gateway != "" || len(e.DNS)+len(e.DNSSearch)+len(e.Exclude)+len(e.Routes) > 0
}

// addressing reads a NIC's static settings. For messages, where turns the name of an option, such as dns-search, into
// the place where the user wrote that setting.
func (r *reader) addressing(nic *NIC, entry NICEntry, where func(option string) string) {
	if strings.TrimSpace(entry.IPRange) == "" {
		if entry.needsRange() {
			r.invalid(where("ip-range"), "is required when a gateway, DNS settings, exclusions or routes are given")
		}
		return
	}
	nic.Ranges = r.ranges(where("ip-range"), entry.IPRange)
	if nic.Ranges == nil {
		return
	}
	r.assignGateways(nic, where("gateway"), entry.Gateway)
	nic.DNS = r.addresses(where("dns"), entry.DNS)
	nic.DNSSearch = r.searchDomains(where("dns-search"), entry.DNSSearch)
	nic.Routes = r.routes(where("routes"), entry.Routes, nic.Ranges)
	r.exclude(nic, where("exclude"), entry.Exclude)
}

// ranges returns nil unless all are valid.
func (r *reader) ranges(where, list string) (ranges []Range) {
	items := splitList(spacedHyphen.ReplaceAllString(list, "-"))
	if len(items) == 0 {
		items = []string{list}
	}
	for _, item := range atMost(r, maxEntries, where, items) {
		parsed, err := ParseRange(item)
		if r.failed(where, err) {
			return nil
		}
		if i := slices.IndexFunc(ranges, parsed.Overlaps); i >= 0 {
			r.invalid(where, "%s overlaps %s", parsed, ranges[i])
			return nil
		}
		ranges = append(ranges, parsed)
	}
	return ranges
}

func (r *reader) assignGateways(nic *NIC, where, list string) {
	for _, gateway := range r.addresses(where, splitList(list)) {
		if !r.checkRouter(where, gateway, nic.Ranges) {
			return
		}
		for i, served := range nic.Ranges {
			if !served.reaches(gateway) {
				continue
			}
			if served.Gateway.IsValid() {
				r.invalid(where, "has two gateways for the subnet %s", served.Subnet)
				return
			}
			nic.Ranges[i].Gateway = gateway
		}
	}
	// All subnets of a family need a gateway if one has it. Otherwise a machine's default route would depend on the
	// address that it happened to get.
	for _, family := range nic.RangesByFamily() {
		lacking := slices.IndexFunc(family, func(addresses Range) bool { return !addresses.hasGateway() })
		if lacking >= 0 && slices.ContainsFunc(family, Range.hasGateway) {
			r.invalid(where, "has no entry for the subnet %s", family[lacking].Subnet).
				Advise("Give one gateway for each subnet, comma-separated.")
		}
	}
}

func (r Range) hasGateway() bool { return r.Gateway.IsValid() }

func (r *reader) checkRouter(where string, router netip.Addr, ranges []Range) bool {
	reached := slices.ContainsFunc(ranges, func(addresses Range) bool { return addresses.reaches(router) })
	if !reached {
		r.invalid(where, "%s is outside the subnet of the range", router)
	}
	return reached
}

func (r *reader) addresses(where string, values []string) (addrs []netip.Addr) {
	for _, value := range atMost(r, maxEntries, where, values) {
		addr, err := netip.ParseAddr(strings.TrimSpace(value))
		if err != nil || addr.Zone() != "" {
			r.invalid(where, "%q is not an IP address", value)
			continue
		}
		addrs = append(addrs, addr)
	}
	return addrs
}

// Only these characters are safe in every guest's network files.
var searchDomain = regexp.MustCompile(`^\w[\w-]{0,62}(\.\w[\w-]{0,62})*$`)

func (r *reader) searchDomains(where string, values []string) (domains []string) {
	const longestDomain = 253
	for _, value := range atMost(r, maxEntries, where, values) {
		domain := strings.TrimSuffix(strings.TrimSpace(value), ".")
		if len(domain) > longestDomain || !searchDomain.MatchString(domain) {
			r.invalid(where, "%q is not a domain such as corp.example.com", value)
			continue
		}
		domains = append(domains, domain)
	}
	return domains
}

func (r *reader) routes(list string, entries []RouteEntry, ranges []Range) (routes []Route) {
	for i, entry := range atMost(r, maxEntries, list, entries) {
		where := fmt.Sprintf("%s[%d]", list, i)
		if entry.To == "" || entry.Via == "" {
			r.invalid(where, `needs "to" and "via"`)
			continue
		}
		via := r.addresses(where+".via", []string{entry.Via})
		if via == nil || !r.checkRouter(where+".via", via[0], ranges) {
			continue
		}
		to, err := parseDestination(strings.TrimSpace(entry.To), via[0])
		if r.failed(where+".to", err) {
			continue
		}
		if entry.Metric != nil {
			r.wholeNumber(where+".metric", fmt.Sprint(*entry.Metric), 0, math.MaxInt32)
		}
		routes = append(routes, Route{To: to, Via: via[0], Metric: entry.Metric})
	}
	return routes
}

// parseDestination reads a CIDR, one address, or "default".
func parseDestination(value string, via netip.Addr) (netip.Prefix, error) {
	if value == "default" {
		return defaultRoute(via), nil
	}
	to, err := netip.ParsePrefix(value)
	if host, hostErr := netip.ParseAddr(value); hostErr == nil {
		to, err = host.Prefix(host.BitLen())
	}
	switch {
	case err != nil:
		return to, fmt.Errorf("%q is not a CIDR such as 203.0.113.0/24", value)
	case to != to.Masked():
		return to, ambiguousCIDR(value, to)
	case to.Addr().Is4() != via.Is4():
		return to, fmt.Errorf("%s and its router %s are of different IP families", to, via)
	}
	return to, nil
}

func defaultRoute(via netip.Addr) netip.Prefix { return netip.PrefixFrom(via, 0).Masked() }

func (r *reader) exclude(nic *NIC, where string, values []string) {
	whole := *nic
	for _, value := range atMost(r, maxEntries, where, values) {
		excluded, err := ParseSpan(value)
		switch {
		case r.failed(where, err):
		case !slices.ContainsFunc(whole.Ranges, excluded.Overlaps):
			r.ignored(where, "%s is in none of the NIC's ranges", value)
		default:
			nic.Ranges = excluded.CutFrom(nic.Ranges)
		}
	}
	if len(nic.RangesByFamily()) < len(whole.RangesByFamily()) {
		r.invalid(where, "leaves no address to use in one of the IP families")
		nic.Ranges = whole.Ranges
	}
}

// warnOfStaticOnly warns of a missing gateway or DNS server if no NIC uses DHCP, which could provide them.
func (r *reader) warnOfStaticOnly(nics []NIC) {
	routed := false
	resolves := false
	for _, nic := range nics {
		if len(nic.Ranges) == 0 {
			return
		}
		hasDefaultRoute := slices.ContainsFunc(nic.Routes, func(route Route) bool { return route.To.Bits() == 0 })
		routed = routed || hasDefaultRoute || slices.ContainsFunc(nic.Ranges, Range.hasGateway)
		resolves = resolves || len(nic.DNS) > 0
	}
	if !routed {
		r.report.Warn(problem.NoDefaultRoute, "every NIC has an address range, and none has a gateway")
	}
	if !resolves {
		r.report.Warn(problem.NoDNS, "every NIC has an address range, and none has a DNS server")
	}
}
