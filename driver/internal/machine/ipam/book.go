package ipam

import (
	"maps"
	"math"
	"math/big"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Book is a snapshot of the addresses that are in use.
type Book struct {
	Warnings problem.List

	used usage
	// reserved has the pools of Harvester's load balancer and managed DHCP, by network.
	reserved map[spec.Ref][]spec.Span
	// leasesReadIn has the namespaces whose leases were read. One empty name means all namespaces.
	leasesReadIn []string
}

// NewBook returns an empty Book.
func NewBook() Book { return Book{used: newUsage(), reserved: map[spec.Ref][]spec.Span{}} }

// taken returns the addresses that are not available on a NIC. It does not include the reserved spans.
func (b Book) taken(nic spec.NIC) map[netip.Addr]bool {
	taken := maps.Clone(b.used.addresses)
	for _, server := range nic.Servers() {
		taken[server] = true
	}
	for _, lease := range b.used.leases {
		if !b.used.isAbandoned(lease) {
			taken[addressOf(lease)] = true
		}
	}
	return taken
}

func (b Book) withoutReserved(nic spec.NIC, ranges spec.Ranges) spec.Ranges {
	for _, span := range b.reserved[nic.Network] {
		ranges = span.CutFrom(ranges)
	}
	return ranges
}

// abandonedLease returns the named lease if it is abandoned, or nil.
func (b Book) abandonedLease(namespace, name string) *corev1.ConfigMap {
	for _, lease := range b.used.leases {
		if lease.Namespace == namespace && lease.Name == name && b.used.isAbandoned(lease) {
			return lease
		}
	}
	return nil
}

// Use counts a range's used and free addresses. An IPv6 range can overflow any integer, so each count stops at 2³¹−1.
func (b Book) Use(nic spec.NIC, r spec.Range) (used, free int) {
	unreserved := b.withoutReserved(nic, spec.Ranges{r})
	left := new(big.Int)
	for _, part := range unreserved {
		left.Add(left, capacity(part))
	}
	for addr := range b.taken(nic) {
		isUnreserved := slices.ContainsFunc(unreserved, func(part spec.Range) bool { return part.Contains(addr) })
		if usable(r, addr) && isUnreserved {
			left.Sub(left, big.NewInt(1))
		}
	}
	return clamp(new(big.Int).Sub(capacity(r), left)), clamp(left)
}

// Free counts the addresses that a machine could get from the ranges.
func (b Book) Free(nic spec.NIC, ranges spec.Ranges) (free int) {
	for _, r := range ranges {
		_, inOne := b.Use(nic, r)
		free += inOne
	}
	return free
}

func capacity(r spec.Range) *big.Int {
	count := new(big.Int).Sub(new(big.Int).SetBytes(r.Last.AsSlice()), new(big.Int).SetBytes(r.First.AsSlice()))
	count.Add(count, big.NewInt(1))
	// Only these can be a subnet's own address, its broadcast address or the gateway.
	for addr := range map[netip.Addr]bool{r.First: true, r.Last: true, r.Gateway: true} {
		if r.Contains(addr) && !usable(r, addr) {
			count.Sub(count, big.NewInt(1))
		}
	}
	return count
}

func clamp(count *big.Int) int {
	if count.Cmp(big.NewInt(math.MaxInt32)) > 0 {
		return math.MaxInt32
	}
	return int(count.Int64())
}

// pick returns a free address that is not among those to avoid.
func (b Book) pick(nic spec.NIC, ranges spec.Ranges, avoid map[netip.Addr]bool, random uint64) (netip.Prefix, error) {
	taken := b.taken(nic)
	maps.Copy(taken, avoid)
	unreserved := b.withoutReserved(nic, ranges)
	if address, found := pickFromFirst(unreserved, taken, random); found {
		return address, nil
	}
	orReserved := ""
	if !slices.Equal(unreserved, ranges) {
		orReserved = ", or in an IPPool of Harvester's load balancer or managed DHCP"
	}
	return netip.Prefix{}, problem.New(problem.RangeFull, "every address of %s on %s is in use%s",
		ranges, nic.Network, orReserved)
}

// Example returns addresses that a machine could get now.
func (b Book) Example(s *spec.Spec) (spec.Allocation, error) {
	return allocateEach(s, func(nic spec.NIC, ranges spec.Ranges, avoid map[netip.Addr]bool) (netip.Prefix, error) {
		return b.pick(nic, ranges, avoid, 0)
	})
}

// allocateEach takes one address for each NIC and IP family that has ranges.
func allocateEach(
	s *spec.Spec, take func(nic spec.NIC, ranges spec.Ranges, avoid map[netip.Addr]bool) (netip.Prefix, error),
) (spec.Allocation, error) {
	allocated := spec.Allocation{}
	avoid := map[netip.Addr]bool{}
	for _, nic := range s.NICs {
		for _, server := range nic.Servers() {
			avoid[server] = true
		}
	}
	for _, nic := range s.NICs {
		for _, ranges := range nic.RangesByFamily() {
			address, err := take(nic, ranges, avoid)
			if err != nil {
				return nil, err
			}
			avoid[address.Addr()] = true
			allocated[nic.Name] = append(allocated[nic.Name], address)
		}
	}
	return allocated, nil
}
