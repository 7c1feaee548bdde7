package ipam

import (
	"net/netip"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// pickFromFirst fills the ranges in their order.
func pickFromFirst(ranges spec.Ranges, taken map[netip.Addr]bool, random uint64) (netip.Prefix, bool) {
	for _, r := range ranges {
		if addr, found := pick(r, taken, random); found {
			return netip.PrefixFrom(addr, r.Subnet.Bits()), true
		}
	}
	return netip.Prefix{}, false
}

// pick returns a usable address of r that is not taken.
// It chooses at random, so that concurrent jobs seldom want the same address.
func pick(r spec.Range, taken map[netip.Addr]bool, random uint64) (netip.Addr, bool) {
	// A range may be vast; this keeps the work small and the addresses near its start.
	enough := 256 + len(taken)
	var free []netip.Addr
	for addr := r.First; r.Contains(addr) && len(free) < enough; addr = addr.Next() {
		if !taken[addr] && usable(r, addr) {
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
