package ipam

import (
	"math"
	"math/big"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/problem"
	"github.com/harvester-node-driver/docker-machine-driver-harvester/driver/internal/spec"
)

// Book is a snapshot of the addresses that are in use.
type Book struct {
	Warnings problem.List

	used usage
	// reserved has the pools of Harvester's load balancer and managed DHCP, by network.
	reserved map[spec.Ref][]spec.Span
}

// NewBook returns an empty Book.
func NewBook() Book { return Book{used: newUsage(), reserved: map[spec.Ref][]spec.Span{}} }

// taken returns the addresses that are in use, and the NICs' own servers. It does not include the reserved spans.
func (b Book) taken(nics ...spec.NIC) sets.Set[netip.Addr] {
	taken := b.used.addresses.Clone()
	for _, nic := range nics {
		taken.Insert(nic.Servers()...)
	}
	for _, lease := range b.used.leases {
		if !b.used.isAbandoned(lease) {
			taken.Insert(addressOf(lease))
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
	taken := b.taken(nic)
	left := new(big.Int)
	for _, part := range b.withoutReserved(nic, spec.Ranges{r}) {
		left.Add(left, capacity(part))
		for addr := range taken {
			if part.Contains(addr) && usable(part, addr) {
				left.Sub(left, big.NewInt(1))
			}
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
	for addr := range sets.New(r.First, r.Last, r.Gateway) {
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
