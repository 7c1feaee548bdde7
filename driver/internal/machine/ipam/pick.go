package ipam

import (
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Example returns addresses that a machine could get now.
func (b Book) Example(s *spec.Spec) (spec.Allocation, error) {
	lowest := func() uint64 { return 0 }
	return b.allocate(s, lowest, func(spec.Ref, netip.Prefix) (bool, error) { return true, nil })
}

// allocate finds one address for each NIC and IP family that has ranges. It offers free addresses to take, until take
// accepts one. No address is offered twice, so it fails when the ranges are full.
func (b Book) allocate(
	s *spec.Spec, random func() uint64, take func(network spec.Ref, address netip.Prefix) (bool, error),
) (spec.Allocation, error) {
	allocated := spec.Allocation{}
	taken := b.taken(s.NICs...)
	for _, nic := range s.NICs {
		for _, ranges := range nic.RangesByFamily() {
			for {
				address, err := b.pickFrom(nic, ranges, taken, random())
				if err != nil {
					return nil, err
				}
				taken.Insert(address.Addr())
				if isOurs, err := take(nic.Network, address); err != nil {
					return nil, err
				} else if isOurs {
					allocated[nic.Name] = append(allocated[nic.Name], address)
					break
				}
			}
		}
	}
	return allocated, nil
}

// pickFrom returns a free address from the first range that has one.
func (b Book) pickFrom(
	nic spec.NIC, ranges spec.Ranges, taken sets.Set[netip.Addr], random uint64,
) (netip.Prefix, error) {
	unreserved := b.withoutReserved(nic, ranges)
	for _, r := range unreserved {
		if addr, found := pick(r, taken, random); found {
			return netip.PrefixFrom(addr, r.Subnet.Bits()), nil
		}
	}
	orReserved := ""
	if !slices.Equal(unreserved, ranges) {
		orReserved = ", or in an IPPool of Harvester's load balancer or managed DHCP"
	}
	return netip.Prefix{}, problem.New(problem.RangeFull, "every address of %s on %s is in use%s",
		ranges, nic.Network, orReserved)
}

// pick returns a usable address of r that is not taken.
// It chooses at random, so that concurrent jobs seldom want the same address.
func pick(r spec.Range, taken sets.Set[netip.Addr], random uint64) (netip.Addr, bool) {
	// A range may be vast; this keeps the work small and the addresses near its start.
	enough := 256 + len(taken)
	var free []netip.Addr
	for addr := r.First; r.Contains(addr) && len(free) < enough; addr = addr.Next() {
		if !taken.Has(addr) && usable(r, addr) {
			free = append(free, addr)
		}
	}
	if len(free) == 0 {
		return netip.Addr{}, false
	}
	return free[random%uint64(len(free))], true
}

func usable(r spec.Range, addr netip.Addr) bool {
	if addr == r.Gateway {
		return false
	}
	if isPointToPoint := addr.BitLen()-r.Subnet.Bits() <= 1; isPointToPoint {
		return true
	}
	isBroadcast := addr.Is4() && !r.Subnet.Contains(addr.Next())
	return addr != r.Subnet.Addr() && !isBroadcast
}
